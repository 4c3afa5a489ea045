import { CLIPBOARD_NAME, isOwnCaption } from '../../../formats/markdown/references.ts';
import type { ReportEvidence } from '../content/evidence.ts';
import type { Listing } from '../content/listings.ts';
import type { ReportBlock } from '../document.ts';
import type { Words } from '../words/words.ts';
import { placeholder } from './blocks.ts';

function listingBlocks(
  { text, is_cut }: Listing,
  name: string,
  caption: string | undefined,
  words: Words,
): ReportBlock[] {
  const title = caption ? words.say('file.caption', { name, caption }) : name;
  return [
    { type: 'listing', title, text },
    ...(is_cut ? [placeholder(words.say('file.cut', { name }))] : []),
  ];
}

/** Numbers and places one finding's attachments, each once. Those of other findings are unavailable. */
export class Figures {
  readonly words: Words;
  readonly #evidence: Map<number, ReportEvidence>;
  readonly #nextNumber: () => number;
  /** How the text refers to what has been placed. */
  readonly #names = new Map<number, string>();

  constructor(words: Words, evidence: ReportEvidence[] = [], nextNumber: () => number = () => 1) {
    this.words = words;
    this.#evidence = new Map(evidence.map((piece) => [piece.id, piece]));
    this.#nextNumber = nextNumber;
  }

  /** There are no blocks if it has been placed before. */
  place(id: number, ownCaption = ''): { name: string; blocks: ReportBlock[] } {
    const known = this.#names.get(id);
    if (known) return { name: known, blocks: [] };
    const { words } = this;
    const piece = this.#evidence.get(id);
    if (!piece) {
      const text = words.say(ownCaption ? 'figure.missing_captioned' : 'figure.missing', {
        caption: ownCaption,
      });
      return { name: words.say('figure.missing_name'), blocks: [placeholder(text)] };
    }
    const given = (isOwnCaption(ownCaption, piece.name) ? ownCaption : piece.caption)?.trim();
    const name = piece.picture ? words.say('figure.name', { n: String(this.#nextNumber()) }) : piece.name;
    this.#names.set(id, name);
    if (piece.picture) {
      const caption = given || (piece.name !== CLIPBOARD_NAME && (ownCaption.trim() || piece.name));
      const whole = caption ? words.say('figure.caption', { figure: name, caption }) : name;
      return { name, blocks: [{ type: 'image', ...piece.picture, caption: whole }] };
    }
    if (piece.listing) return { name, blocks: listingBlocks(piece.listing, name, given, words) };
    const reason = words.say(`file.${piece.obstacle.kind}`, { n: piece.obstacle.limit ?? 0 });
    return {
      name,
      blocks: [placeholder(`${words.say('file.not_shown', { name, reason })} ${given ?? ''}`.trim())],
    };
  }

  /** What the text did not place, pictures first. */
  rest(): ReportBlock[] {
    return [...this.#evidence.values()]
      .sort((a, b) => Number(!a.picture) - Number(!b.picture))
      .flatMap(({ id }) => this.place(id).blocks);
  }
}
