import { createYielder } from '../../../core/time-slices.ts';
import type { TextWindow } from '../../../formats/text/window.ts';

const MAX_LINE_LENGTH = 8 * 1024 * 1024;
const LINE_FEED = 10;

export function endOfLine(text: string, from: number): number {
  const end = text.indexOf('\n', from);
  return end < 0 ? text.length : end;
}

/** The line feeds between two offsets. */
export function countLines(text: string, start: number, end: number): number {
  let count = 0;
  for (let at = start; at < end; at++) if (text.charCodeAt(at) === LINE_FEED) count++;
  return count;
}

/** Gives the trimmed lines that are neither blank nor a comment, with NUL replaced. */
export async function* textLines(window: TextWindow): AsyncGenerator<{ content: string; line: number }> {
  const yieldIfDue = createYielder();
  for (let start = 0, line = 1; start < window.text.length || !window.isLast; line++) {
    if (line % 256 === 0) await yieldIfDue();
    let end = endOfLine(window.text, start);
    let written = window.text.slice(start, end).trimStart();
    while (end === window.text.length && !window.isLast) {
      await window.slide(end);
      end = endOfLine(window.text, 0);
      const more = window.text.slice(0, end);
      if (written.length < MAX_LINE_LENGTH) written += written ? more : more.trimStart();
    }
    start = end + 1;
    const content = written.slice(0, MAX_LINE_LENGTH).trimEnd();
    if (!/^($|#|\/\/)/.test(content)) yield { content: content.replaceAll('\0', '\uFFFD'), line };
  }
}
