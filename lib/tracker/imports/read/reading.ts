import { Refusal } from '../../../core/refusal.ts';
import { TextWindow } from '../../../formats/text/window.ts';
import { ReportMemory } from './memory.ts';

/** Detection looks no further into a file than this. */
const HEAD_CHARACTERS = 64 * 1024;
/** Room for a CSV's title lines and header, or for what precedes the root of an XML file. */
const OPENING_CHARACTERS = 512 * 1024;
const MAX_PREAMBLE_CHARACTERS = 8 * 1024 * 1024;

/** What a format's reader is given. */
export interface Reading {
  /** It is at the start of the report, whose first comments are blank. */
  window: TextWindow;
  /** The start of the report's content, from which its format is detected. */
  head: string;
  memory: ReportMemory;
}

/** Blanks the comment lines that come first, and keeps the numbers of the others. */
function withoutPreamble(text: string): string {
  const comment = /\s*(?:#|\/\/).*/y;
  let end = 0;
  while (comment.test(text)) end = comment.lastIndex;
  return end === 0 ? text : text.slice(0, end).replace(/[^\n]+/g, '') + text.slice(end);
}

/** `written` is the start of the text with its comments, or all of it if it has nothing else. */
export async function startReading(
  pieces: AsyncIterable<string> | Iterable<string>,
  memory = new ReportMemory(),
): Promise<Reading & { written: string }> {
  async function* admitted(): AsyncGenerator<string> {
    for await (const piece of pieces) {
      await memory.admit(piece.length);
      yield piece;
    }
  }
  const window = new TextWindow(admitted());
  for (;;) {
    await window.slide(0);
    const written = window.text;
    const text = withoutPreamble(written);
    const content = text.trimStart();
    if (written.length - content.length > MAX_PREAMBLE_CHARACTERS) {
      await window.close();
      const cause = `more than ${MAX_PREAMBLE_CHARACTERS} characters of blanks and comments`;
      throw new Refusal('invalid', `The report is empty, or begins with ${cause}`);
    }
    if (content.length < OPENING_CHARACTERS && !window.isLast) continue;
    window.text = text;
    const head = content.slice(0, HEAD_CHARACTERS);
    return { window, head, memory, written: head ? written.slice(0, HEAD_CHARACTERS) : written };
  }
}
