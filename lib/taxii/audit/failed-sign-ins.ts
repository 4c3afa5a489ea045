import type { Sql } from '../../platform/db.ts';
import { recordEvent, toActor } from './record.ts';
import type { AuditedProtocol } from './replies.ts';

const MAX_HELD = 1000;
const MAX_ENTRIES_AT_ONCE = 20;

/** Refused attempts with one name, from one address. */
interface Failure {
  /** As it was typed, so it may be a password. Only an account's name is ever stored. */
  name: string | null;
  address: string | null;
  protocol: AuditedProtocol;
  attempts: number;
  firstAt: string;
  lastAt: string;
}

/** Adds up failures in bounded memory. */
export class FailureCounts {
  readonly #limit: number;
  readonly #held = new Map<string, Failure>();

  constructor(limit = MAX_HELD) {
    this.#limit = limit;
  }

  /** Past the limit, attempts are counted without their name and address. */
  add(failure: Failure): void {
    const keyOf = ({ name, address, protocol }: Failure): string => JSON.stringify([name, address, protocol]);
    const hasRoom = this.#held.size < this.#limit || this.#held.has(keyOf(failure));
    const kept = hasRoom ? { ...failure } : { ...failure, name: null, address: null };
    const earlier = this.#held.get(keyOf(kept));
    if (earlier) {
      kept.attempts += earlier.attempts;
      if (earlier.firstAt < kept.firstAt) kept.firstAt = earlier.firstAt;
      if (earlier.lastAt > kept.lastAt) kept.lastAt = earlier.lastAt;
    }
    this.#held.set(keyOf(kept), kept);
  }

  take(): Failure[] {
    const failures = [...this.#held.values()];
    this.#held.clear();
    return failures;
  }
}

export async function recordFailures(sql: Sql, failures: Failure[]): Promise<void> {
  if (failures.length === 0) return;
  const accounts = await sql<{ id: number; username: string }[]>`
    select id, username from accounts where username = any(${failures.flatMap(({ name }) => name ?? [])}::text[])`;
  const ids = new Map<string | null, number>(accounts.map(({ id, username }) => [username, id]));

  // Real accounts first, so that a flood of made-up names does not crowd them out.
  const counts = new FailureCounts(MAX_ENTRIES_AT_ONCE);
  const byAttempts = failures.toSorted((a, b) => b.attempts - a.attempts);
  for (const failure of byAttempts) if (ids.has(failure.name)) counts.add(failure);
  for (const failure of byAttempts) if (!ids.has(failure.name)) counts.add({ ...failure, name: null });

  await sql.batch(
    counts.take().map(({ name, address, protocol, attempts, firstAt, lastAt }) => {
      const account = name === null ? {} : { account_id: ids.get(name) ?? null, username: name };
      const actor = { ...toActor(undefined, address, protocol), ...account };
      const details = { attempts, first_at: firstAt };
      return recordEvent(sql, actor, { action: 'sign_in.failed', at: lastAt, details });
    }),
  );
}
