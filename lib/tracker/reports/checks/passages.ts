import { digest } from '../../../core/secrets.ts';
import { MASK } from '../../findings/printing/values.ts';
import { offload, SHORT_TEXT_LENGTH, type TaskCall } from '../tasks.ts';
import { type Analysis, analyse } from '../text/analysis.ts';
import type { HostFinder, NamedHost } from '../text/host-names.ts';
import { Reading } from '../text/reading.ts';
import { indexFrom, type Span, spansOf } from '../text/span.ts';
import type { PrintedText } from './printed-texts.ts';
import type { Place } from './problem.ts';

const QUOTE_MARGIN = 50;

/** A printed text, read once for all checks. */
export class Passage {
  readonly place: Place;
  readonly role: PrintedText['role'];
  readonly reading: Reading;
  readonly secrets: Span[];
  readonly hosts: NamedHost[];
  #lines: (Span & { digest?: string })[] | undefined;

  constructor({ place, role }: PrintedText, { reading, secrets, hosts }: Analysis) {
    this.place = place;
    this.role = role;
    this.reading = Object.assign(new Reading('', 'plain'), reading);
    this.secrets = secrets;
    this.hosts = hosts;
  }

  #lineAt(at: number): Span & { digest?: string } {
    this.#lines ??= spansOf(this.reading.text, /[^\n]+/g);
    return this.#lines[indexFrom(this.#lines, at)] ?? { start: at, end: at };
  }

  /** Stands for the exact text that a check is about: the line that it begins on, and the span itself. */
  basisOf({ start, end }: Span): string {
    const { text } = this.reading;
    const line = this.#lineAt(start);
    line.digest ??= digest(text.slice(line.start, line.end));
    return end > line.end ? line.digest + digest(text.slice(start, end)) : line.digest;
  }

  /** A little of the line around a span. It shows no part of a secret, whatever the check is about. */
  quote(span: Span): string {
    const {
      reading: { text },
      secrets,
    } = this;
    const line = this.#lineAt(span.start);
    const start = Math.max(line.start, span.start - QUOTE_MARGIN);
    const end = Math.min(line.end, span.end + QUOTE_MARGIN);
    let [quote, at] = [start > line.start ? '…' : '', start];
    for (let next = indexFrom(secrets, start); (secrets[next]?.start ?? end) < end; next++) {
      const secret = secrets[next] as Span;
      quote += text.slice(at, secret.start) + MASK;
      at = secret.end;
    }
    quote += text.slice(at, end) + (Math.max(at, end) < line.end ? '…' : '');
    return quote
      .replace(/\p{Surrogate}/gu, '')
      .replace(/\s+/g, ' ')
      .trim();
  }
}

export async function readPassage(
  call: TaskCall,
  text: PrintedText,
  hostFinder: HostFinder,
): Promise<Passage> {
  const { source, form, role } = text;
  const input = { source, form, isWritten: role === 'account' || role === 'advice' || role === 'terms' };
  const isShort = source.length <= SHORT_TEXT_LENGTH;
  return new Passage(text, isShort ? analyse(input, hostFinder) : await offload(call, 'analyse', input));
}
