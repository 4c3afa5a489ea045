import { escapeAttribute } from '../../../formats/xml/characters.ts';
import { parseXml } from '../../../formats/xml/document.ts';
import { childNamed, childrenNamed, type XmlElement } from '../../../formats/xml/element.ts';

const STRETCHING = /^(?:both|distribute|\w+Kashida|thaiDistribute)$/;
const FLUSH_LEFT = '<w:jc w:val="left"/>';
/** The first of the properties that the schema puts after the alignment, or else their end. */
const AFTER_ALIGNMENT =
  /<w:(?:textDirection|textAlignment|textboxTightWrap|outlineLvl|divId|cnfStyle|rPr|sectPr|pPrChange)\b|<\/w:pPr>/;
/** Styles may be based on each other in a circle. */
const MAX_BASES = 20;

function settingOf(parent: XmlElement | undefined, name: string): string | undefined {
  return childNamed(parent, name)?.attributes.get('w:val');
}

/** The ids of the styles whose paragraphs are justified, by their own setting, a base's or the document's. */
export function justifiedStyles(stylesXml: string): Set<string> {
  const root = parseXml(stylesXml);
  const styles = new Map(
    childrenNamed(root, 'style').map((style) => [style.attributes.get('w:styleId'), style]),
  );
  const ownAlignment = (holder: XmlElement | undefined): string | undefined =>
    settingOf(childNamed(holder, 'pPr'), 'jc');
  const usual = ownAlignment(childNamed(childNamed(root, 'docDefaults'), 'pPrDefault')) ?? '';
  function alignmentOf(id: string | undefined, depth = 0): string {
    if (id === undefined || depth > MAX_BASES) return usual;
    const style = styles.get(id);
    return ownAlignment(style) ?? alignmentOf(settingOf(style, 'basedOn'), depth + 1);
  }
  return new Set(
    [...styles.keys()].flatMap((id) => (id && STRETCHING.test(alignmentOf(id)) ? escapeAttribute(id) : [])),
  );
}

/** A paragraph's start tag and properties, set flush left if they justify it. `usualStyle` holds where they name none. */
export function withoutJustification(start: string, justified: Set<string>, usualStyle: string): string {
  const own = /<w:jc w:val="(\w+)"\s*\/>/.exec(start);
  if (own) return STRETCHING.test(own[1] as string) ? start.replace(own[0], FLUSH_LEFT) : start;
  if (!justified.has(/<w:pStyle w:val="([^"]*)"/.exec(start)?.[1] ?? usualStyle)) return start;
  if (AFTER_ALIGNMENT.test(start)) return start.replace(AFTER_ALIGNMENT, `${FLUSH_LEFT}$&`);
  return `${start.replace(/<w:pPr\s*\/>/, '')}<w:pPr>${FLUSH_LEFT}</w:pPr>`;
}
