import { longDate } from '../../formats/text/words.ts';

/** What a retest's scan showed of a port that was open. */
export interface ClosedPort {
  /** Such as 2026-03-03. */
  day: string;
  /** Such as 443/tcp. */
  port: string;
  host: string;
  state: 'closed' | 'filtered' | 'gone';
}

const GONE = 'no longer open';
const PROOF = /^A scan on (\d+ \w+ \d+) found port (\S+) of (\S+) (closed|filtered|no longer open)\.$/;

/** An occurrence's `proof`. */
export function writeProof({ day, port, host, state }: ClosedPort): string {
  return `A scan on ${longDate(new Date(day))} found port ${port} of ${host} ${state === 'gone' ? GONE : state}.`;
}

/** The facts in a `proof`, so that a report can state them in its own language. */
export function readProof(proof: string | null): ClosedPort | null {
  const [, date, port = '', host = '', state] = PROOF.exec(proof ?? '') ?? [];
  if (!date) return null;
  const day = new Date(`${date} UTC`).toISOString().slice(0, 10);
  return { day, port, host, state: state === 'closed' || state === 'filtered' ? state : 'gone' };
}
