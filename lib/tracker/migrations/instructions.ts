import type { Migration } from '../../db/migrate.ts';

export const instructions: Migration = {
  name: 'instructions for agents',
  apply: (sql) =>
    sql`
    alter table tracker_orgs add column instructions text;
    alter table tracker_pentests add column instructions text`.simple(),
};
