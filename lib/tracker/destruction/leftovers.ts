export interface Leftovers {
  kind: 'engagement' | 'organization';
  /** Null until the scrub begins. */
  database: 'embedded' | 'postgresql' | null;
  tables_not_rewritten: string[];
  statistics_left: boolean;
  files: number;
  retests: number;
  write_ups: number;
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** What a destruction has not reached, and what the operator can do about it. */
export function describeLeft(left: Leftovers): string[] {
  const { kind, database, tables_not_rewritten: tables, files, retests, write_ups } = left;
  return [
    retests > 0 && `${counted(retests, 'retest')}, with copies of its findings and evidence.`,
    write_ups > 0 && `${counted(write_ups, 'write-up')} in the library, saved from its findings.`,
    files > 0 && `${counted(files, 'stored file')} that the file store has not deleted yet.`,
    kind === 'engagement'
      ? 'Who acted in it and when, in the audit log, without names or details. Whatever people copied into other engagements.'
      : "Its members' accounts, and the records of engagements that it had destroyed.",
    tables.length > 0 &&
      `Deleted rows and statistics of tables that were too large to lock, or that belong to another database user. As their owner, run VACUUM (FULL, ANALYZE) ${tables.join(', ')}; then, as a superuser, VACUUM FULL pg_statistic.`,
    left.statistics_left &&
      "Sample values in PostgreSQL's statistics. As a superuser, run DELETE FROM pg_statistic WHERE starelid IN (SELECT oid FROM pg_class WHERE relname LIKE 'tracker%'); ANALYZE; VACUUM FULL pg_statistic.",
    database === 'postgresql' &&
      "PostgreSQL's write-ahead log until its files are overwritten, archives of that log, replicas until they have replayed the scrub, their own logs, and PostgreSQL's backups, server logs and files left by a crash.",
    database === 'postgresql' &&
      'An upload that a killed server left unfinished, which is deleted after a day.',
    "Backups, exports and downloads made before, copies of the file store, the logs of this server and its proxy, and the disk's freed blocks and snapshots.",
  ].filter((sentence) => sentence !== false);
}
