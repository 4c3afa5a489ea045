import type { Canvas } from './canvas.ts';
import { type Element, isElement, parseTree, toXml, valueAt } from './tree.ts';

function childWith(
  parent: Element | undefined,
  name: string,
  attribute: string,
  value?: string,
): Element | undefined {
  return parent?.children.find(
    (child): child is Element => isElement(child, name) && child.attributes.get(attribute) === value,
  );
}

/** Copies of a template's own numbered lists, each of which counts from the start again. */
export class Restarts {
  readonly #canvas: Canvas;
  readonly #contents = new Map<string, string>();
  readonly #added: string[] = [];
  #numbering: Element | undefined;

  constructor(canvas: Canvas) {
    this.#canvas = canvas;
  }

  /** Gives the id to use in place of `id`, which is the same one for bullets. */
  add(id: string, level: number): number {
    const content = this.#contents.get(id) ?? this.#copy(id, String(level));
    this.#contents.set(id, content);
    if (!content) return Number(id);
    const fresh = this.#canvas.newId();
    this.#added.push(`<w:num w:numId="${fresh}">${content}</w:num>`);
    return fresh;
  }

  save(): void {
    if (this.#added.length === 0) return;
    const { file } = this.#canvas;
    const path = file.ensure('numbering');
    file.write(
      path,
      file.read(path).replace(/(?=<w:numIdMacAtCleanup|<\/w:numbering\s*>)/, () => this.#added.join('')),
    );
  }

  #copy(id: string, level: string): string {
    const { file } = this.#canvas;
    const [path] = file.related('numbering');
    if (!path) return '';
    this.#numbering ??= parseTree(file.read(path));
    const list = childWith(this.#numbering, 'w:num', 'w:numId', id);
    const shared = childWith(
      this.#numbering,
      'w:abstractNum',
      'w:abstractNumId',
      valueAt(list, 'w:abstractNumId'),
    );
    const format = childWith(shared, 'w:lvl', 'w:ilvl', level);
    if (!list || !format || valueAt(format, 'w:numFmt') === 'bullet') return '';
    const override = childWith(list, 'w:lvlOverride', 'w:ilvl', level);
    const start = Number(valueAt(override, 'w:startOverride') ?? valueAt(format, 'w:start') ?? 1) || 0;
    const ownFormat = override?.children.filter((child) => isElement(child, 'w:lvl')) ?? [];
    return [
      ...list.children.filter((child) => child !== override).map(toXml),
      `<w:lvlOverride w:ilvl="${level}"><w:startOverride w:val="${start}"/>${ownFormat.map(toXml).join('')}</w:lvlOverride>`,
    ].join('');
  }
}
