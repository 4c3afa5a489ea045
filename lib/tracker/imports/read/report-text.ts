import { openingOf, type Rereadable } from '../../../core/content.ts';
import { Refusal } from '../../../core/refusal.ts';
import { createYielder } from '../../../core/time-slices.ts';
import { decodePieces, requireText } from '../../../formats/text/encoding.ts';
import { DECLARATION_BYTES, encodingOfXml } from '../../../formats/xml/decode.ts';
import { describeBinary } from './other-files.ts';
import { countLines } from './text-lines.ts';

/** The text of an unpacked report, whatever its encoding. */
export interface ReportText {
  pieces(): AsyncGenerator<string>;
  /** Where and why it has U+FFFD in place of bytes. */
  replacedBytes(): Promise<string | undefined>;
}

export async function reportText(file: Rereadable, charset?: string): Promise<ReportText> {
  const opening = await openingOf(file, DECLARATION_BYTES);
  const other = describeBinary(opening);
  if (other) throw new Refusal('invalid', other);
  const encoding = encodingOfXml(opening, 'The report', charset);

  async function* chunks(): AsyncGenerator<Uint8Array> {
    const yieldIfDue = createYielder();
    for await (const chunk of file.read()) {
      yield chunk;
      await yieldIfDue();
    }
  }

  async function holds(character: string): Promise<boolean> {
    for await (const piece of decodePieces(chunks(), encoding)) if (piece.includes(character)) return true;
    return false;
  }

  // Some editors end lines with a carriage return alone.
  const hasLineFeeds = await holds('\n');
  async function* pieces(): AsyncGenerator<string> {
    for await (const piece of decodePieces(chunks(), encoding))
      yield hasLineFeeds ? piece : piece.replaceAll('\r', '\n');
  }

  async function replacedBytes(): Promise<string | undefined> {
    if (!(await holds('\uFFFD'))) return undefined;
    try {
      // A tool may have written that character itself.
      await requireText(chunks(), encoding, 'the report');
      return undefined;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      let line = 1;
      for await (const piece of pieces()) {
        const first = piece.indexOf('\uFFFD');
        line += countLines(piece, 0, first < 0 ? piece.length : first);
        if (first >= 0) break;
      }
      return `Line ${line}: ${error.message}`;
    }
  }
  return { pieces, replacedBytes };
}
