import { quote, Refusal } from '../../core/refusal.ts';
import { createYielder } from '../../core/time-slices.ts';
import type { TextWindow } from '../text/window.ts';
import type { XmlElement } from './element.ts';
import { MAX_TREE_LENGTH } from './limits.ts';
import { type Token, type Tolerance, XmlScanner } from './scanner.ts';
import { elementAt, TreeBuilder } from './tree.ts';

const TOKENS_PER_YIELD = 512;
const MAX_FAULTS = 100;
/** A longer run of text outside the records is not held whole. */
const LONG_TEXT = 1024 * 1024;

export type StartTag = Pick<XmlElement, 'name' | 'attributes' | 'line'>;

export interface XmlRecord {
  element: XmlElement;
  /** The elements around it, from the root inwards. */
  ancestors: StartTag[];
}

/** Moves the window on until it holds the scanner's next token. */
async function readOn(scanner: XmlScanner, window: TextWindow, tree?: TreeBuilder): Promise<void> {
  while (!window.isLast && !scanner.hasWholeToken) {
    if (!tree && scanner.text.length - scanner.end > LONG_TEXT) scanner.skipText();
    if (scanner.text.length - scanner.end > MAX_TREE_LENGTH + LONG_TEXT) {
      const what = tree ? 'an element' : 'a tag, comment or CDATA section';
      throw scanner.refusal(`${what} may hold at most ${MAX_TREE_LENGTH} characters`, scanner.end);
    }
    tree?.leaveText();
    await window.slide(scanner.end);
    scanner.continueIn(window.text);
  }
}

/** Reads a large document one small tree at a time. Names are taken as written, without namespaces. */
export class XmlRecords {
  readonly root: StartTag;
  /** The lines where a document was cut off, once `at` has run to its end. */
  readonly cutLines: number[] = [];
  /** What was wrong with each record that `skipDamaged` skipped. */
  readonly faults: Refusal[] = [];
  readonly #scanner: XmlScanner;
  readonly #window: TextWindow;
  #skippable: string | undefined;
  /** After a fault, where the search for the next record begins. */
  #resumeAt = 0;

  private constructor(scanner: XmlScanner, window: TextWindow) {
    this.#scanner = scanner;
    this.#window = window;
    const { name, attributes, line } = elementAt(scanner);
    this.root = { name, attributes, line };
  }

  /** Reads no further than the root's start tag. */
  static async open(window: TextWindow, tolerance: Tolerance = {}): Promise<XmlRecords> {
    const scanner = new XmlScanner(window.text, 'document', tolerance);
    const yieldIfDue = createYielder();
    do {
      await readOn(scanner, window);
      await yieldIfDue();
    } while (scanner.next() !== 'open');
    return new XmlRecords(scanner, window);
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
    const [scanner, window] = [this.#scanner, this.#window];
    const yieldIfDue = createYielder();
    // Only the open elements that lead to a path are followed.
    const ancestors: StartTag[] = [];
    let tree: TreeBuilder | undefined;

    for (let token: Token | 'fault' = 'open', count = 1; token !== 'end'; token = this.#next(), count++) {
      if (count % TOKENS_PER_YIELD === 0) await yieldIfDue();

      if (token === 'fault') {
        await this.#resume();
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
        if (scanner.depth <= ancestors.length) {
          const element = tree.build();
          tree = undefined;
          yield { element, ancestors: [...ancestors] };
          await yieldIfDue();
        }
      } else if (scanner.depth < ancestors.length) ancestors.pop();

      if (!window.isLast && !scanner.hasWholeToken) await readOn(scanner, window, tree);
    }
  }

  async #resume(): Promise<void> {
    const [scanner, window] = [this.#scanner, this.#window];
    let offset = this.#resumeAt;
    while (!scanner.resume(this.#skippable as string, offset, window.isLast) && !window.isLast) {
      await window.slide(scanner.end);
      scanner.continueIn(window.text);
      offset = 0;
    }
  }

  #next(): Token | 'fault' {
    const [scanner, name] = [this.#scanner, this.#skippable];
    if (name === undefined || scanner.depth === 0 || this.faults.length === MAX_FAULTS) return scanner.next();
    try {
      const token = scanner.next();
      if (token !== 'open' || scanner.name !== name || scanner.depth === 2) return token;
      this.faults.push(scanner.refusal(`the element before this ${quote(name)} is not closed`));
      this.#resumeAt = scanner.start;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.faults.push(error);
      this.#resumeAt = scanner.start + 1;
    }
    return 'fault';
  }
}
