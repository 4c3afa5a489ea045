import { expect, test } from 'vitest';
import { engagementTables, otherTables } from '../../../lib/tracker/engagements/tables.ts';
import { useServer } from '../../support/server.ts';

const server = useServer();

test("every table of the tracker is listed as an engagement's or as another's", async () => {
  const tables = await server.sql(
    `select substr(tablename, 9) as name from pg_tables where tablename like 'tracker\\_%'`,
  );
  const listed = [...Object.keys(engagementTables), ...otherTables];
  const unlisted = tables.map(({ name }) => name).filter((name) => !listed.includes(name));
  expect(tables.length).toBeGreaterThan(40);
  expect(unlisted, 'Add these to lib/tracker/engagements/tables.ts').toEqual([]);
});
