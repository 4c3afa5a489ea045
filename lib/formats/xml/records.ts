import { quote, Refusal } from '../../core/refusal.ts';
import { createYielder } from '../../core/time-slices.ts';
import type { XmlElement } from './element.ts';
import { type Token, type Tolerance, XmlScanner } from './scanner.ts';
import { elementAt, TreeBuilder } from './tree.ts';

const TOKENS_PER_YIELD = 512;
const MAX_FAULTS = 100;

export type StartTag = Pick<XmlElement, 'name' | 'attributes' | 'line'>;

export interface XmlRecord {
  element: XmlElement;
  /** The elements around it, from the root inwards. */
  ancestors: StartTag[];
}

/** Reads a large document one small tree at a time. Names are taken as written, without namespaces. */
export class XmlRecords {
  readonly root: StartTag;
  /** The lines where a document was cut off, once `at` has run to its end. */
  readonly cutLines: number[] = [];
  /** What was wrong with each record that `skipDamaged` skipped. */
  readonly faults: Refusal[] = [];
  readonly #scanner: XmlScanner;
  #skippable: string | undefined;

  /** Reads no further than the root's start tag. */
  constructor(text: string, tolerance: Tolerance = {}) {
    this.#scanner = new XmlScanner(text, 'document', tolerance);
    while (this.#scanner.next() !== 'open');
    const { name, attributes, line } = elementAt(this.#scanner);
    this.root = { name, attributes, line };
  }

  /** After a fault inside the root, reading goes on at the root's next child of this name. */
  skipDamaged(name: string): void {
    this.#skippable = name;
  }

  /**
   * Gives the complete elements at any of the paths, such as `nmaprun/host`, in document order.
   * Call it once. A fault later in the text is thrown when it is reached. Other requests are served meanwhile.
   */
  async *at(...paths: string[]): AsyncGenerator<XmlRecord> {
    const scanner = this.#scanner;
    const yieldIfDue = createYielder();
    // Only the open elements that lead to a path are followed.
    const ancestors: StartTag[] = [];
    let tree: TreeBuilder | undefined;

    for (let token: Token | 'fault' = 'open', count = 1; token !== 'end'; token = this.#next(), count++) {
      if (count % TOKENS_PER_YIELD === 0) await yieldIfDue();

      if (token === 'fault') {
        ancestors.length = 1;
        tree = undefined;
      } else if (token === 'cut') {
        this.cutLines.push(scanner.line);
        ancestors.length = 0;
        tree = undefined;
      } else if (token === 'open') {
        if (!tree && scanner.depth === ancestors.length + 1) {
          const path = [...ancestors, scanner].map(({ name }) => name).join('/');
          if (paths.includes(path)) tree = new TreeBuilder(scanner);
          else if (paths.some((wanted) => wanted.startsWith(`${path}/`))) ancestors.push(elementAt(scanner));
        }
        tree?.add(token);
      } else if (tree) {
        tree.add(token);
        if (scanner.depth > ancestors.length) continue;
        const element = tree.build();
        tree = undefined;
        yield { element, ancestors: [...ancestors] };
      } else if (scanner.depth < ancestors.length) ancestors.pop();
    }
  }

  #next(): Token | 'fault' {
    const [scanner, name] = [this.#scanner, this.#skippable];
    if (name === undefined || scanner.depth === 0 || this.faults.length === MAX_FAULTS) return scanner.next();
    try {
      const token = scanner.next();
      if (token !== 'open' || scanner.name !== name || scanner.depth === 2) return token;
      this.faults.push(scanner.refusal(`the element before this ${quote(name)} is not closed`));
      scanner.resume(name, scanner.start);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.faults.push(error);
      scanner.resume(name, scanner.start + 1);
    }
    return 'fault';
  }
}
