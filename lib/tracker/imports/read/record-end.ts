import { MAX_DOCUMENT_DEPTH } from '../../api-endpoints/json.ts';

const STRING_STOP = /["\\\n]/g;

/** Finds where a JSON object ends, piece by piece. A broken one ends before the next record, so no other is lost. */
export class RecordEnd {
  tooDeep = false;
  readonly #isSpreadOut: boolean;
  #depth = 0;
  #state: 'value' | 'string' | 'escape' | 'line start' = 'value';

  /** `opening` is the object's first eight characters. */
  constructor(opening: string) {
    this.#isSpreadOut = /^\{[ \t]*[\r\n]/.test(opening);
  }

  /** Undefined if the object goes on beyond this text. */
  findIn(text: string, start: number): number | undefined {
    for (let at = start; at < text.length; at++) {
      if (this.#state === 'escape') {
        this.#state = 'string';
        if (text[at] !== '\n') continue;
      }
      if (this.#state === 'string') {
        STRING_STOP.lastIndex = at;
        if (!STRING_STOP.test(text)) return undefined;
        at = STRING_STOP.lastIndex - 1;
        if (text[at] === '\n' && !this.#isSpreadOut) return at;
        this.#state = text[at] === '\\' ? 'escape' : 'value';
        continue;
      }
      const sign = text[at];
      if (sign === '{' && this.#state === 'line start' && !this.#isSpreadOut) return at;
      this.#state = sign === '"' ? 'string' : sign === '\n' ? 'line start' : 'value';
      if (sign === '{' || sign === '[') this.tooDeep = ++this.#depth > MAX_DOCUMENT_DEPTH || this.tooDeep;
      else if ((sign === '}' || sign === ']') && --this.#depth <= 0) return at + 1;
    }
    return undefined;
  }
}
