import { escapeAttribute } from '../../../formats/xml/characters.ts';
import { parseXml } from '../../../formats/xml/document.ts';
import { childNamed, childrenNamed, type XmlElement } from '../../../formats/xml/element.ts';
import type { Canvas } from './canvas.ts';

/** What a table of contents needs to know of a paragraph style, including what it inherits. */
export interface OutlineStyle {
  /** In lower case. */
  name: string;
  /** From 1. Body text may have 10. */
  level?: number;
  list?: string;
  hasRightTab?: boolean;
}

function valueAt(parent: XmlElement | undefined, ...path: string[]): string | undefined {
  return path.reduce((element, name) => childNamed(element, name), parent)?.attributes.get('w:val');
}

/** By their ids, as the body writes them. */
export function readOutlineStyles({ file, styles: standard }: Canvas): Map<string, OutlineStyle> {
  const elements = childrenNamed(parseXml(file.read(file.ensure('styles'))), 'style');
  const byId = new Map(elements.map((style) => [style.attributes.get('w:styleId') ?? '', style]));
  const styles = new Map<string, OutlineStyle>();
  // Those that the template lacks are added only when it is packed.
  for (const level of [1, 2, 3, 4, 5, 6] as const)
    styles.set(standard[`Heading${level}`], { name: `heading ${level}`, level });
  for (const [id, own] of byId) {
    const style: OutlineStyle = { name: valueAt(own, 'name')?.toLowerCase() ?? '' };
    // Styles may be based on each other in a circle.
    for (let from: XmlElement | undefined = own, steps = 0; from && steps < 10; steps++) {
      const properties = childNamed(from, 'pPr');
      const level = valueAt(properties, 'outlineLvl');
      if (level) style.level ??= Number(level) + 1;
      style.list ??= valueAt(properties, 'numPr', 'numId');
      style.hasRightTab ||= childrenNamed(childNamed(properties, 'tabs'), 'tab').some((tab) =>
        ['right', 'end'].includes(valueAt(tab) ?? ''),
      );
      from = byId.get(valueAt(from, 'basedOn') ?? '');
    }
    styles.set(escapeAttribute(id), style);
  }
  return styles;
}

/** For each list, whether each of its levels shows a number. LibreOffice gives plain headings a list too. */
export function readNumberedLevels({ file }: Canvas): Map<string | undefined, boolean[]> {
  const numbering = parseXml(file.read(file.ensure('numbering')));
  const definitions = new Map(
    childrenNamed(numbering, 'abstractNum').map((definition) => [
      definition.attributes.get('w:abstractNumId'),
      childrenNamed(definition, 'lvl').map(
        (level) => !['none', 'bullet'].includes(valueAt(level, 'numFmt') ?? ''),
      ),
    ]),
  );
  return new Map(
    childrenNamed(numbering, 'num').map((list) => [
      list.attributes.get('w:numId'),
      definitions.get(valueAt(list, 'abstractNumId')) ?? [],
    ]),
  );
}
