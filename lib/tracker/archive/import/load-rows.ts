import { MANIFEST, ROWS } from '../../../archive/layout.ts';
import { unpackArchive } from '../../../archive/tar.ts';
import { codeOf, messageOf } from '../../../core/errors.ts';
import { COSTLY_ROWS_PER_BATCH, inBatches } from '../../../db/batches.ts';
import { identifier, listTables } from '../../../db/catalogue.ts';
import type { ArchiveHost } from '../../../platform/archive-host.ts';
import type { Sql } from '../../../platform/db.ts';
import type { EngagementTable } from '../../engagements/tables.ts';
import { README } from '../format.ts';
import type { Renumbering, Row } from '../tables/definition.ts';
import { tables } from '../tables/index.ts';
import type { Received } from './receive.ts';
import type { NewIds } from './renumbering.ts';
import { mapRows, readPart, wrongArchive } from './rows.ts';

export interface Destination {
  orgId: number;
  pentestId: number;
  /** What the engagement's own row has here in place of the archive's. */
  own: Row;
}

/** What can only be stored once every row is in. */
export interface Pending {
  merges: { id: number; merged_into: number }[];
  /** By the task's id. */
  outputSizes: Record<number, number>;
}

function renumbered(name: EngagementTable, archived: Row, to: Renumbering): Row {
  const table = tables[name];
  const { file, ...row } = { ...archived, ...table.imported?.(archived, to) };
  for (const [column, target] of Object.entries({ ...table.links, ...(row.id ? { id: name } : {}) }))
    if (row[column] !== null) row[column] = to.id(target, row[column] as number);
  for (const [column, target] of Object.entries(table.traces ?? {}))
    if (row[column] !== null) row[column] = to.trace(target, row[column] as number);
  return table.file ? { ...row, file_key: file === null ? null : to.fileKey(file as string) } : row;
}

async function insert(sql: Sql, table: string, part: string, rows: Row[]): Promise<void> {
  const columns = Object.entries(rows[0] ?? {}).flatMap(([name, value]) =>
    value === undefined ? [] : identifier(name),
  );
  await sql
    .unsafe(
      `insert into tracker_${table} (${columns})
      select ${columns} from json_populate_recordset(null::tracker_${table}, $1::text::json)`,
      [JSON.stringify(rows)],
    )
    .catch((error) => {
      // A wrong value, a broken constraint, or a value too long for an index.
      const isRowsFault = /^(22|23|54)...$/.test(codeOf(error));
      throw isRowsFault ? wrongArchive(`${part} is damaged or altered (${messageOf(error)})`) : error;
    });
}

/** Reads the rows from the temporary file again, and stores them part by part. */
export async function loadRows(
  sql: Sql,
  host: ArchiveHost,
  { archive, contents }: Received,
  to: NewIds,
  { orgId, pentestId, own }: Destination,
): Promise<Pending> {
  const owners = { org_id: orgId, pentest_id: pentestId, to_pentest_id: pentestId };
  const catalogue = await listTables(sql);
  const pending: Pending = { merges: [], outputSizes: {} };
  let parts = 0;
  for await (const entry of unpackArchive(host, archive)) {
    if (entry.name === MANIFEST || entry.name === README) continue;
    if (!entry.name.startsWith(ROWS)) break;
    const { table, rows: archived } = await readPart(entry, ++parts);
    if (table === 'custom_fields' || table === 'report_templates') continue;
    const columns = catalogue
      .find(({ name }) => name === `tracker_${table}`)
      ?.columns.map(({ name }) => name);
    const fixed = Object.fromEntries(Object.entries(owners).filter(([column]) => columns?.includes(column)));
    const rows = await to.settled(sql, () =>
      mapRows(
        entry.name,
        archived,
        (row): Row => ({ ...renumbered(table, row, to), ...fixed, ...(table === 'pentests' && own) }),
      ),
    );
    for (const [at, row] of rows.entries()) {
      if (row.merged_into) {
        // Its target may be in a later part.
        pending.merges.push({ id: row.id as number, merged_into: row.merged_into as number });
        row.merged_into = null;
      }
      if (table !== 'scan_outputs') continue;
      const { size = 0 } = contents.file(archived[at]?.file as string);
      pending.outputSizes[row.task_id as number] = (pending.outputSizes[row.task_id as number] ?? 0) + size;
    }
    for (const batch of inBatches(rows, table === 'findings' ? COSTLY_ROWS_PER_BATCH : undefined))
      await insert(sql, table, entry.name, batch);
  }
  return pending;
}
