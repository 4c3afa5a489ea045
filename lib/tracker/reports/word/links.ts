import type { Canvas } from './canvas.ts';

/** Leads each link to a finding to its fullest write-up, which is known only when all are printed. */
export class FindingLinks {
  readonly #best = new Map<string, { offer: number; weight: number }>();
  readonly #offers: string[] = [];

  /** Gives a stand-in for the bookmark, which `settle` replaces. */
  offer(anchor: string, weight: number): string {
    if (weight <= (this.#best.get(anchor)?.weight ?? 0)) return '';
    const offer = this.#offers.push(anchor) - 1;
    this.#best.set(anchor, { offer, weight });
    return `<anchor-offer n="${offer}"/>`;
  }

  /** A link to a finding that the template leaves out becomes plain text. */
  settle(xml: string, canvas: Canvas): string {
    const marked = xml.replace(/<anchor-offer n="(\d+)"\/>/g, (_, offer) => {
      const anchor = this.#offers[offer] ?? '';
      return this.#best.get(anchor)?.offer === Number(offer) ? canvas.anchor(anchor) : '';
    });
    const targets = new Set(Array.from(marked.matchAll(/ w:name="(_\w+)"\/>/g), ([, name]) => name));
    return marked.replace(
      /<w:hyperlink w:anchor="(_(?:Finding|Locations)\d+)">(.*?)<\/w:hyperlink>/gs,
      (link, anchor, runs: string) =>
        targets.has(anchor) ? link : runs.replace(`<w:rStyle w:val="${canvas.styles.Hyperlink}"/>`, ''),
    );
  }
}
