import type { Migration } from '../../db/migrate.ts';

export const uploads: Migration = {
  name: 'uploads',
  apply: (sql) =>
    sql`
    -- An attachment has no finding from its upload until the save that names it. Until then it is its uploader's.
    alter table tracker_attachments alter column finding_id drop not null, add column user_id bigint`.simple(),
};
