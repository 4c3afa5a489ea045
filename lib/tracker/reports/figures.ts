import { CLIPBOARD_NAME, isOwnCaption } from '../../formats/markdown/references.ts';
import type { ReportBlock } from './document.ts';
import type { ReportEvidence } from './evidence.ts';

/** Numbers and places one finding's attachments, each once. Those of other findings are unavailable. */
export class Figures {
  readonly #evidence: Map<number, ReportEvidence>;
  readonly #nextNumber: () => number;
  /** How the text refers to what has been placed. */
  readonly #names = new Map<number, string>();

  constructor(evidence: ReportEvidence[] = [], nextNumber: () => number = () => 1) {
    this.#evidence = new Map(evidence.map((piece) => [piece.id, piece]));
    this.#nextNumber = nextNumber;
  }

  /** There is no block if it has been placed before. */
  place(id: number, ownCaption = ''): { name: string; block?: ReportBlock } {
    const known = this.#names.get(id);
    if (known) return { name: known };
    const piece = this.#evidence.get(id);
    if (!piece) {
      const text = `${ownCaption ? `The image “${ownCaption}”` : 'An image'} is not available.`;
      return { name: 'image not available', block: { type: 'placeholder', text } };
    }
    const caption = (isOwnCaption(ownCaption, piece.name) ? ownCaption : piece.caption)?.trim();
    const name = piece.picture ? `Figure ${this.#nextNumber()}` : piece.name;
    this.#names.set(id, name);
    if (piece.picture) {
      const words = caption || (piece.name !== CLIPBOARD_NAME && (ownCaption.trim() || piece.name));
      return {
        name,
        block: { type: 'image', ...piece.picture, caption: words ? `${name}. ${words}` : name },
      };
    }
    const text = `The file ${name} is not shown here, because ${piece.reason}. ${caption ?? ''}`.trim();
    return { name, block: { type: 'placeholder', text } };
  }

  /** What the text did not place, pictures first. */
  rest(): ReportBlock[] {
    return [...this.#evidence.values()]
      .sort((a, b) => Number(!a.picture) - Number(!b.picture))
      .flatMap(({ id }) => this.place(id).block ?? []);
  }
}
