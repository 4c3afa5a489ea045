import { createYielder } from '../../../core/time-slices.ts';
import { endOfLine } from './json-records.ts';

/** Gives the trimmed lines that are neither blank nor a comment, with NUL replaced. */
export async function* textLines(text: string): AsyncGenerator<{ content: string; line: number }> {
  const yieldIfDue = createYielder();
  for (let start = 0, line = 1; start < text.length; line++) {
    if (line % 256 === 0) await yieldIfDue();
    const end = endOfLine(text, start);
    const content = text.slice(start, end).trim();
    start = end + 1;
    if (!/^($|#|\/\/)/.test(content)) yield { content: content.replaceAll('\0', '\uFFFD'), line };
  }
}
