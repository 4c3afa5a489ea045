import type { Canvas } from './canvas.ts';
import { applyEdits, type Edit } from './edits.ts';
import { readNumberedLevels, readOutlineStyles } from './heading-styles.ts';
import { FIELD_END, fieldStart, paragraph, run } from './markup.ts';
import { lineIn, type Placed, readOutline, type TocField } from './outline.ts';
import { withEndTag } from './package.ts';
import { pageAt } from './pages.ts';
import { forWordAlone, readSwitches, surroundings, tocMarks } from './toc-field.ts';

/** One inside a loop would list every finding for each finding. */
const MAX_REBUILT_TABLES = 10;

/** The settings that the schema puts after `updateFields`, those of later versions, and the end. */
const LATER_SETTINGS =
  /<w:(?:hdrShapeDefaults|footnotePr|endnotePr|compat|docVars|rsids|attachedSchema|themeFontLang|clrSchemeMapping|doNotIncludeSubdocsInStats|doNotAutoCompressPictures|forceUpgrade|captions|readModeInkLockDown|smartTagType|shapeDefaults|doNotEmbedSmartTags|decimalSymbol|listSeparator)[\s/>]|<(?:m|sl|w1\w+):|<\/w:settings>/;

/** An empty table, which `withContents` fills like one of the template's own. */
export function drawContents(canvas: Canvas): string {
  return canvas.paragraph('TOC1', fieldStart(`TOC \\o "1-${canvas.contentsDepth}" \\h \\z`) + FIELD_END);
}

/** Only a word processor knows the pages, so Word is told to work them out when it opens the file. */
function updateOnOpening({ file }: Canvas): void {
  const path = file.ensure('settings');
  if (!file.parts.has(path)) return;
  const xml = withEndTag(file.read(path)).replace(/<w:updateFields\b[^>]*\/>/, '');
  file.write(path, xml.replace(LATER_SETTINGS, '<w:updateFields w:val="true"/>$&'));
}

/** Lists the finished body's headings in each of its tables of contents, as Word would. */
export function withContents(canvas: Canvas, xml: string): string {
  const styles = readOutlineStyles(canvas);
  const numbered = readNumberedLevels(canvas);
  const { paragraphs, tables } = readOutline(
    xml,
    ({ style, level }) => Boolean(level) || styles.has(style ?? ''),
  );
  if (tables.length === 0) return xml;
  const edits: Edit[] = [];
  const renewed = tables.slice(0, MAX_REBUILT_TABLES);
  const bookmarks = new Map<Placed, string>();

  function bookmarkOf(heading: Placed): string {
    const known = bookmarks.get(heading);
    if (known) return known;
    const id = canvas.newId();
    const name = `_Toc7${String(id).padStart(9, '0')}`;
    // After its text, since a heading may begin with a page break.
    const at = xml.lastIndexOf('</', heading.end - 1);
    edits.push({
      start: at,
      end: at,
      xml: `<w:bookmarkStart w:id="${id}" w:name="${name}"/><w:bookmarkEnd w:id="${id}"/>`,
    });
    bookmarks.set(heading, name);
    return name;
  }

  function linkTo(heading: Placed, text: string, showsPage: boolean): string {
    const name = bookmarkOf(heading);
    const style = styles.get(heading.style ?? '');
    const hasNumber = numbered.get(heading.list ?? style?.list)?.[(heading.level ?? style?.level ?? 1) - 1];
    const number = hasNumber ? fieldStart(`REF ${name} \\r \\h`) + FIELD_END + run(' ') : '';
    const page = showsPage ? `<w:r><w:tab/></w:r>${fieldStart(`PAGEREF ${name} \\h`)}${FIELD_END}` : '';
    return `<w:hyperlink w:anchor="${name}">${number}${run(text)}${page}</w:hyperlink>`;
  }

  function styleOf(level: number): string {
    const own = [...styles].find(([, { name }]) => name === `toc ${level}`)?.[0];
    return own ?? canvas.styles[level === 1 ? 'TOC1' : level === 2 ? 'TOC2' : 'TOC3'];
  }

  /** A table's last paragraph may be the heading that follows it. */
  function titleOf(heading: Placed): string {
    const holder = renewed.findLast(
      ({ first, last }) => first.start <= heading.start && heading.end <= last.end,
    );
    return lineIn(xml.slice(holder?.marks.at(-1)?.end ?? heading.start, heading.end));
  }

  function rebuilt(table: TocField): Edit | undefined {
    const switches = readSwitches(table.instruction);
    const around = surroundings(xml, table);
    if (!switches || !around) return undefined;
    const entries = paragraphs.flatMap((heading) => {
      const level = switches.levelOf(heading, styles.get(heading.style ?? ''));
      const text = level && titleOf(heading);
      return level && text ? [{ level, link: linkTo(heading, text, switches.showsPage(level)) }] : [];
    });
    if (entries.length === 0) entries.push({ level: 1, link: '' });
    const [start, end] = tocMarks(table.instruction);
    const tab = `<w:tabs><w:tab w:val="right" w:leader="dot" w:pos="${pageAt(xml, table.first.start).width}"/></w:tabs>`;
    const lines = entries.map(({ level, link }, at) => {
      const style = styleOf(level);
      const runs = (at === 0 ? around.bookmarks + start : '') + link + (at === entries.length - 1 ? end : '');
      return paragraph(
        style,
        runs,
        (at === 0 ? around.properties : '') + (styles.get(style)?.hasRightTab ? '' : tab),
      );
    });
    return {
      start: table.first.start,
      end: around.end,
      xml: around.head + lines.join('') + around.reopening,
    };
  }

  for (const [at, table] of tables.entries()) {
    const fresh =
      at < renewed.length && table.first.start >= (tables[at - 1]?.last.end ?? 0) && rebuilt(table);
    if (fresh) edits.push(fresh);
    else if (table.marks.length > 1)
      for (const mark of table.marks)
        edits.push({ ...mark, xml: forWordAlone(xml.slice(mark.start, mark.end)) });
  }
  updateOnOpening(canvas);
  return applyEdits(xml, edits);
}
