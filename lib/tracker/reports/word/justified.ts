import { escapeAttribute } from '../../../formats/xml/characters.ts';
import { parseXml } from '../../../formats/xml/document.ts';
import { childNamed, childrenNamed, type XmlElement } from '../../../formats/xml/element.ts';

const STRETCHING = /^(?:both|distribute|\w+Kashida|thaiDistribute)$/;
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
