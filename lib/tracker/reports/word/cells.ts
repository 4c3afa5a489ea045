import { colour, shading } from './markup.ts';
import {
  type Element,
  find,
  isElement,
  type Node,
  parseTree,
  toXml,
  valueAt,
  walk,
  without,
} from './tree.ts';

/** In twentieths of a point, as are all widths here. */
const USUAL_MARGIN = 108;
const NARROWEST = 600;
/** The properties that the schema puts after a cell's shading, and after a run's colour. */
const AFTER_SHADING =
  /^w:(noWrap|tcMar|textDirection|tcFitText|vAlign|hideMark|headers|cell[A-Z]\w+|tcPrChange)$/;
const AFTER_COLOUR =
  /^w14:|^w:(spacing|w|kern|position|sz|szCs|highlight|u|effect|bdr|shd|fitText|vertAlign|rtl|cs|em|lang|eastAsianLayout|specVanish|oMath|rPrChange)$/;

function widthOf(element: Element | undefined): number {
  return Number.parseFloat(element?.attributes.get('w:w') ?? '') || 0;
}

/** The elements of this name in a table or a row, also inside sections and controls. */
function inside(parent: Element, name: string): Element[] {
  const from = (node: Node): Element[] => {
    if (isElement(node, name)) return [node];
    return typeof node === 'object' && node.type !== 'tag' ? node.children.flatMap(from) : [];
  };
  return parent.children.flatMap(from);
}

/** The room inside each cell of a table. Word goes by a cell's width and LibreOffice by the grid, so the smaller counts. */
export function cellWidths(table: Element, room: number): Map<Element, number> {
  const grid = (find(table, 'w:tblGrid')?.children ?? [])
    .filter((node) => isElement(node, 'w:gridCol'))
    .map(widthOf);
  const margins = find(table, 'w:tblPr', 'w:tblCellMar');
  const widths = new Map<Element, number>();
  for (const row of inside(table, 'w:tr')) {
    const cells = inside(row, 'w:tc');
    let column = Number(valueAt(row, 'w:trPr', 'w:gridBefore')) || 0;
    for (const cell of cells) {
      const span = Math.min(64, Number(valueAt(cell, 'w:tcPr', 'w:gridSpan')) || 1);
      const own = find(cell, 'w:tcPr', 'w:tcW');
      const known = [
        grid.slice(column, column + span).reduce((sum, width) => sum + width, 0),
        own?.attributes.get('w:type') === 'dxa' ? widthOf(own) : 0,
      ].filter((width) => width >= NARROWEST);
      column += span;
      const margin = (...sides: string[]): number => {
        const given = [find(cell, 'w:tcPr', 'w:tcMar'), margins].flatMap((set) =>
          sides.map((side) => find(set, side)),
        );
        return Math.max(USUAL_MARGIN, widthOf(given.find(Boolean)));
      };
      const outer = known.length > 0 ? Math.min(...known) : room / cells.length;
      widths.set(
        cell,
        Math.max(NARROWEST, Math.floor(outer - margin('w:left', 'w:start') - margin('w:right', 'w:end'))),
      );
    }
  }
  return widths;
}

function setProperty(owner: Element, name: string, xml: string, followers: RegExp): void {
  const holder = `${owner.name}Pr`;
  const properties = without(find(owner, holder) ?? parseTree(`<${holder}/>`), name);
  const at = properties.children.findIndex((child) => isElement(child) && followers.test(child.name));
  properties.children.splice(at < 0 ? properties.children.length : at, 0, xml);
  owner.children = [properties, ...without(owner, holder).children];
}

/** Shades a filled cell, and gives its text a colour that can be read there. */
export function paintCell(xml: string, { fill, ink }: { fill: string; ink: string }): string {
  const cell = parseTree(xml);
  setProperty(cell, 'w:shd', shading(fill), AFTER_SHADING);
  walk(cell, (node) => {
    if (isElement(node, 'w:r')) setProperty(node, 'w:color', colour(ink), AFTER_COLOUR);
  });
  return toXml(cell);
}
