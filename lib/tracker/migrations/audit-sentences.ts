import type { Migration } from '../../db/migrate.ts';

export const auditSentences: Migration = {
  name: 'sentences in the audit log',
  apply: (sql) =>
    sql`
    alter table tracker_audit_log
      -- Where it is null, the entry is worded from its other columns when it is read.
      add column sentence text,
      -- For searching: the names that the sentence only counts.
      add column more_names text`.simple(),
};
