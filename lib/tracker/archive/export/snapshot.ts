import { utf8ToBytes } from '@noble/hashes/utils.js';
import { version } from '../../../../package.json';
import { FILES } from '../../../archive/layout.ts';
import { useExactText } from '../../../db/catalogue.ts';
import { isSplitting, reaching, type Splitting } from '../../../db/pieces.ts';
import { beginWatched } from '../../../db/silence.ts';
import { transaction } from '../../../db/transaction.ts';
import type { Db, Sql } from '../../../platform/db.ts';
import { engagementAreas } from '../../engagements/pieces.ts';
import { getPentest } from '../../engagements/service.ts';
import { FORMAT, FORMAT_VERSION, type Manifest } from '../format.ts';
import type { Row } from '../tables/definition.ts';
import { type TableName, tableNames, tables } from '../tables/index.ts';
import { linesAtOnce, linesInSteps } from './lines.ts';

const MAX_NAME_BYTES = 255;

export interface NamedFile {
  path: string;
  key: string;
}

export type KeepRows = (table: TableName, rows: Row[], files: NamedFile[]) => Promise<void>;

/** A name that unpacks as one file, inside its folder. A long one loses its middle. */
function safeName(name: string): string {
  const safe = name.replace(/[\p{Cc}/\\]/gu, '_').replace(/^\.{0,2}$/, '_');
  if (utf8ToBytes(safe).length <= MAX_NAME_BYTES) return safe;
  const characters = [...safe];
  return `${characters.slice(0, 45).join('')}…${characters.slice(-15).join('')}`;
}

async function copyTable(
  sql: Sql,
  name: TableName,
  parts: AsyncIterable<string[]>,
  keep: KeepRows,
): Promise<number> {
  let count = 0;
  for await (const lines of parts) {
    const rows: Row[] = [];
    const files: NamedFile[] = [];
    for (const text of lines) {
      const row: Row = JSON.parse(text);
      if (row.file) {
        const [key = '', ...names] = row.file as string[];
        const path = FILES + names.map(safeName).join('/');
        files.push({ path, key });
        row.file = path;
      }
      rows.push((await tables[name].exported?.(row, sql)) ?? row);
    }
    await keep(name, rows, files);
    count += rows.length;
  }
  return count;
}

/** It writes nothing, so it may pause anywhere, and only the engagement's changes need wait for its end. */
const READING: Splitting = { isLarge: true, start: async () => async () => ({ hidden: [] }) };

/** Passes an engagement's rows, as they were at one moment, to `keep`. */
export function takeSnapshot(db: Db, orgId: number, pentestId: number, keep: KeepRows): Promise<Manifest> {
  async function read(sql: Sql, linesOf: typeof linesAtOnce): Promise<Manifest> {
    await useExactText(sql);
    const { code, name } = await getPentest(sql, pentestId);
    const created_at = new Date().toISOString();
    const counts: Manifest['tables'] = {};
    for (const table of tableNames)
      counts[table] = await copyTable(sql, table, linesOf(sql, table, pentestId), keep);
    return {
      format: FORMAT,
      format_version: FORMAT_VERSION,
      parapet_version: version,
      created_at,
      code,
      name,
      tables: counts,
    };
  }
  if (!isSplitting(db))
    return beginWatched(db, 'isolation level repeatable read read only', (sql) => read(sql, linesAtOnce));
  const pool = reaching(db, engagementAreas(orgId, [pentestId]));
  return transaction(pool, (sql) => read(sql, linesInSteps), READING);
}
