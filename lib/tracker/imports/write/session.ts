import { toInstant } from '../../../formats/text/timestamp.ts';
import type { Sql } from '../../../platform/db.ts';
import type { Author } from '../../findings/author.ts';
import type { ImportIds } from '../../provenance/sightings.ts';
import { Warnings } from '../scanner-report.ts';
import type { ImportResult } from '../schemas.ts';

/** Which import writes, and where. The caller has locked the engagement. */
export interface Origin extends ImportIds {
  /** The report's format. */
  source: string;
  author: Author;
}

/** The state of one import while it is written. */
export interface ImportState
  extends Origin,
    Required<Pick<ImportResult, 'created' | 'updated' | 'occurrences'>> {
  sql: Sql;
  now: string;
  warnings: Warnings;
  /** Warnings that belong to no line. */
  notices: string[];
  /** The hosts that a warning has already named as out of scope. */
  excluded: Set<string>;
}

export function openSession(sql: Sql, origin: Origin, now = new Date().toISOString()): ImportState {
  const nothing = { assets: 0, ports: 0, observations: 0, findings: 0 };
  return {
    ...origin,
    sql,
    now: toInstant(now) as string,
    created: { ...nothing },
    updated: { ...nothing },
    occurrences: { created: 0, seen_again: 0 },
    warnings: new Warnings(),
    notices: [],
    excluded: new Set(),
  };
}
