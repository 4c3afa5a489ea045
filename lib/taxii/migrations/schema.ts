import type { Schema } from '../../db/migrate.ts';
import { createOpenTaxiiTables } from './opentaxii-tables.ts';

/** Steps only add, so that OpenTAXII can still open the database. */
export const taxiiSchema: Schema = {
  component: 'TAXII service',
  oldestPostgres: 9.4,
  migrations: [
    { name: "OpenTAXII's tables", apply: createOpenTaxiiTables },
    {
      // All nullable and without defaults: no table is rewritten, and other programs need not fill them.
      name: 'paging marks, exact versions and status owners',
      apply: (sql) =>
        sql.unsafe(`
          alter table opentaxii_collection add column last_date_added timestamp;
          alter table opentaxii_stixobject 
            add column version_text text, add column spec_version_implied boolean, add column came_first boolean;
          alter table opentaxii_job add column account_id integer, add column details text`),
    },
  ],
};
