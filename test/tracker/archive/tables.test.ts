import { expect, test } from 'vitest';
import { tableNames, tables } from '../../../lib/tracker/archive/tables/index.ts';
import { engagementTables, otherTables } from '../../../lib/tracker/engagements/tables.ts';
import { useServer } from '../../support/server.ts';

const server = useServer();

test("every table of the tracker is listed as an engagement's or as another's", async () => {
  const found = await server.sql(
    `select substr(tablename, 9) as name from pg_tables where tablename like 'tracker\\_%'`,
  );
  const listed = [...Object.keys(engagementTables), ...otherTables];
  const unlisted = found.map(({ name }) => name).filter((name) => !listed.includes(name));
  expect(found.length).toBeGreaterThan(40);
  expect(unlisted, 'Add these to lib/tracker/engagements/tables.ts').toEqual([]);
});

/** An import sets these itself, or they would name a user, a key or another engagement. */
const NOT_ARCHIVED = new RegExp(
  `\\.(org_id|pentest_id|user_id|key_id|file_key|retest_of)$|^(${`
    custom_fields.(id|position) report_templates.(id|placeholders|is_default|uploaded_at)
    pentests.(scans_paused|report_template_id) scan_tasks.(stop_as|lease|lease_ends_at|checkpoint)
    assets.(host|address|effective_scope) ports.address ip_ranges.(first|last)_address edges.to_pentest_id
    findings.(editors|created_key_id) proposals.base audit_log.imported`
    .trim()
    .replace(/\s+/g, '|')})$`,
);

test("every column of an engagement's tables is in its archive, or is left out on purpose", async () => {
  const columns = await server.sql(`
    select substr(table_name, 9) as owner, column_name::text as name from information_schema.columns
    where table_name in (${tableNames.map((name) => `'tracker_${name}'`)}) and is_generated = 'NEVER'`);
  const lost = columns
    .filter(({ owner, name }) => !(name in tables[owner].row.shape))
    .map(({ owner, name }) => `${owner}.${name}`)
    .filter((column) => !NOT_ARCHIVED.test(column));
  expect(columns.length).toBeGreaterThan(300);
  expect(lost, 'Add these to lib/tracker/archive/tables').toEqual([]);
});
