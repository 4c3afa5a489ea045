import type { Migration } from '../../db/migrate.ts';

export const importedEntries: Migration = {
  name: 'audit entries from an archive',
  apply: (sql) => sql`
    -- This server did not witness it. An archive says that it happened.
    alter table tracker_audit_log add column imported boolean not null default false`,
};
