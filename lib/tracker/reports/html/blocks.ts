import { escapeAttribute, escapeText } from '../../../formats/xml/characters.ts';
import type { Fact, FindingBlock, ImageBlock, ReportBlock, TableCell, TableColumn } from '../document.ts';
import { markdownHtml } from './markdown.ts';

/** Longer tables may run over a page's end. */
const SHORT_TABLE = 12;

/** Text, or the place for a picture's bytes in base 64. */
export type Html = string | { picture: string };

export function factsHtml(facts: Fact[]): string {
  const rows = facts.map(
    ({ label, value }) => `<div><dt>${escapeText(label)}</dt><dd>${escapeText(value)}</dd></div>`,
  );
  return `<dl>${rows.join('')}</dl>`;
}

function linked(text: string, anchor: string | undefined): string {
  return anchor ? `<a href="#${anchor}">${escapeText(text)}</a>` : escapeText(text);
}

function cellHtml({ text, severity, link }: TableCell): string {
  return severity ? `<span class="label ${severity}">${escapeText(text)}</span>` : linked(text, link);
}

function tableHtml(columns: TableColumn[], rows: TableCell[][]): string {
  const head = columns.map(
    ({ title, align }) => `<th${align ? ' class="right"' : ''}>${escapeText(title)}</th>`,
  );
  const openings = columns.map(({ align, monospace }) =>
    align || monospace ? `<td class="${align ?? 'mono'}">` : '<td>',
  );
  const body = rows.map(
    (row) => `<tr>${row.map((cell, at) => `${openings[at]}${cellHtml(cell)}</td>`).join('')}</tr>`,
  );
  const classes = rows.length <= SHORT_TABLE ? 'fixed whole' : 'fixed';
  const widths = columns.map(({ width }) => `<col style="width:${width}%">`).join('');
  const header = columns.some(({ title }) => title) ? `<thead><tr>${head.join('')}</tr></thead>` : '';
  return `<table class="${classes}"><colgroup>${widths}</colgroup>${header}<tbody>${body.join('\n')}</tbody></table>`;
}

function chartHtml({ bars }: Extract<ReportBlock, { type: 'chart' }>): string {
  const most = Math.max(1, ...bars.map(({ count }) => count));
  const rows = bars.map(({ severity, label, count, countText }) => {
    const bar =
      count > 0 ? `<i class="${severity}" style="width:${((90 * count) / most).toFixed(1)}%"></i>` : '';
    return `<div><dt>${escapeText(label)}</dt><dd>${bar}${escapeText(countText)}</dd></div>`;
  });
  return `<dl class="chart">${rows.join('')}</dl>`;
}

function* imageHtml({ key, mediaType, width, height, caption }: ImageBlock): Generator<Html> {
  yield `<figure><img alt="${escapeAttribute(caption)}" width="${width}" height="${height}" src="data:${mediaType};base64,`;
  yield { picture: key };
  yield `"><figcaption>${escapeText(caption)}</figcaption></figure>\n`;
}

function* findingHtml({
  anchor,
  ref,
  title,
  severity,
  severityFact,
  level,
  facts,
  blocks,
}: FindingBlock): Generator<Html> {
  yield `<article><header class="${severity}" id="${anchor}"><h${level}><span class="ref">${escapeText(ref)}</span> ${escapeText(title)}</h${level}>`;
  yield `${cellHtml({ text: severityFact.value, severity })}${factsHtml(facts)}</header>`;
  yield* blocksHtml(blocks);
  yield '</article>';
}

function leafHtml(block: Exclude<ReportBlock, FindingBlock | ImageBlock>): string {
  switch (block.type) {
    case 'heading':
      return `<h${block.level}${block.anchor ? ` id="${block.anchor}"` : ''}>${escapeText(block.text)}</h${block.level}>`;
    case 'paragraph':
      return `<p class="lead">${linked(block.text, block.link)}</p>`;
    case 'markdown':
      return markdownHtml(block.blocks);
    case 'facts':
      return factsHtml(block.facts);
    case 'table':
      return tableHtml(block.columns, block.rows);
    case 'chart':
      return chartHtml(block);
    case 'listing':
      return `<p class="listing">${escapeText(block.title)}</p>${markdownHtml([{ type: 'code', text: block.text, language: '' }])}`;
    case 'placeholder':
      return `<p class="placeholder">${escapeText(block.text)}</p>`;
  }
}

export function* blocksHtml(blocks: ReportBlock[]): Generator<Html> {
  for (const block of blocks) {
    if (block.type === 'finding') yield* findingHtml(block);
    else if (block.type === 'image') yield* imageHtml(block);
    else yield `${leafHtml(block)}\n`;
  }
}
