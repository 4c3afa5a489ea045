import type { Migration } from '../../db/migrate.ts';

export const resultMatches: Migration = {
  name: 'what matched in each result',
  apply: (sql) => sql`
    -- What matched at the place, such as a template's matchers. A later result replaces only what it saw again.
    alter table tracker_results add column matches text[] not null default '{}'`,
};
