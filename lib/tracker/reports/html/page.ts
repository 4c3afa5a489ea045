import { escapeAttribute, escapeText } from '../../../formats/xml/characters.ts';
import type { ClientReport } from '../document.ts';
import { blocksHtml, factsHtml, type Html } from './blocks.ts';
import { stylesheet } from './styles.ts';

/** Also written into the file, because a saved file is opened without this server's headers. */
export const CONTENT_POLICY =
  "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

function headHtml({ cover: { title, kind, footer }, words }: ClientReport): string {
  return `<!doctype html>
<html lang="${escapeAttribute(words.language)}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${CONTENT_POLICY}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeText(`${title} · ${kind}`)}</title>
<style>${stylesheet(footer, words)}</style>
</head>
`;
}

function coverHtml({ cover: { kind, title, facts, notice }, sections, words }: ClientReport): string {
  const heading = words.say('section.contents');
  const contents = sections.map(({ name, title }) => `<li><a href="#${name}">${escapeText(title)}</a></li>`);
  return `<header class="cover">
<p class="kind">${escapeText(kind)}</p>
<h1>${escapeText(title)}</h1>
${factsHtml(facts)}
<nav aria-label="${escapeAttribute(heading)}"><strong>${escapeText(heading)}</strong><ol>${contents.join('')}</ol></nav>
<p class="notice">${escapeText(notice)}</p>
</header>
`;
}

function* pageHtml(report: ClientReport): Generator<Html> {
  yield `${headHtml(report)}<body>\n${coverHtml(report)}<main>\n`;
  for (const { name, title, startsPage, blocks } of report.sections) {
    yield `<section id="${name}"${startsPage ? ' class="new-page"' : ''}><h1>${escapeText(title)}</h1>\n`;
    yield* blocksHtml(blocks);
    yield '</section>\n';
  }
  yield '</main>\n</body>\n</html>\n';
}

const CHUNK_LENGTH = 65_536;

export type HtmlPiece = Uint8Array | Exclude<Html, string>;

export function renderHtml(report: ClientReport): HtmlPiece[] {
  const pieces: HtmlPiece[] = [];
  const encoder = new TextEncoder();
  let text = '';
  for (const html of pageHtml(report)) {
    if (typeof html === 'string') text += html;
    if (typeof html === 'string' && text.length < CHUNK_LENGTH) continue;
    pieces.push(encoder.encode(text));
    text = '';
    if (typeof html !== 'string') pieces.push(html);
  }
  return [...pieces, encoder.encode(text)];
}
