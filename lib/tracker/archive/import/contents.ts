import type { z } from 'zod';
import { FILES } from '../../../archive/layout.ts';
import { quote, Refusal } from '../../../core/refusal.ts';
import { digest } from '../../../core/secrets.ts';
import { MAX_FIELDS } from '../../fields/limits.ts';
import type { Manifest } from '../format.ts';
import type { Row } from '../tables/definition.ts';
import type { fieldRow, pentestRow, templateRow } from '../tables/engagement.ts';
import { type TableName, tableNames } from '../tables/index.ts';
import { IdRuns } from './id-runs.ts';

const MAX_FILES = 100_000;

export type ArchivedField = z.output<typeof fieldRow>;

export interface ArchivedFile {
  /** What its row says, until its content has been read. */
  size: number | undefined;
  sha256: string | undefined;
  state: 'named' | 'present' | 'missing';
  /** Of this server's store. No content is ever stored under that of a missing file. */
  key: string;
}

/** What an import keeps in mind of an archive: its ids, its files and its few small tables. */
export class Contents {
  readonly manifest: Manifest;
  readonly ids = new Map<TableName, IdRuns>(tableNames.map((name) => [name, new IdRuns()]));
  readonly fields: ArchivedField[] = [];
  pentest: z.output<typeof pentestRow> | undefined;
  template: z.output<typeof templateRow> | undefined;
  /** By the digest of their path, which can be long. */
  readonly #files = new Map<string, ArchivedFile>();
  readonly #counts = new Map<TableName, number>();
  #tableAt = 0;

  constructor(manifest: Manifest) {
    this.manifest = manifest;
    const { pentests, report_templates = 0, custom_fields = 0 } = manifest.tables;
    if (pentests !== 1 || report_templates > 1 || custom_fields > 2 * MAX_FIELDS)
      throw new Error('its manifest is not that of one engagement');
  }

  add(table: TableName, rows: Row[]): void {
    const count = (this.#counts.get(table) ?? 0) + rows.length;
    if (count > (this.manifest.tables[table] ?? 0)) throw miscounted(table);
    if (tableNames.indexOf(table) < this.#tableAt) throw new Error(`the rows of ${table} are out of place`);
    this.#counts.set(table, count);
    this.#tableAt = tableNames.indexOf(table);
    for (const row of rows) {
      if (row.id && !this.ids.get(table)?.add(row.id as number))
        throw new Error(`the ids of ${table} do not ascend`);
      if (typeof row.file === 'string') this.#name(row.file, row);
    }
    if (table === 'pentests') this.pentest = rows[0] as typeof this.pentest;
    if (table === 'report_templates') this.template = rows[0] as typeof this.template;
    if (table === 'custom_fields') this.fields.push(...(rows as ArchivedField[]));
  }

  #name(path: string, row: Row): void {
    if (this.#files.size >= MAX_FILES)
      throw new Refusal('too_large', `The archive has more than ${MAX_FILES} files`);
    if (!path.startsWith(FILES) || this.#files.has(digest(path)))
      throw new Error(`a row cannot have the file ${quote(path)}`);
    // A proposal's request describes its file.
    const { size, sha256 } = ((row.request as Row | undefined)?.file ?? row) as ArchivedFile;
    this.#files.set(digest(path), { size, sha256, state: 'named', key: crypto.randomUUID() });
  }

  file(path: string): ArchivedFile {
    const file = this.#files.get(digest(path));
    if (!file) throw new Error(`no row names ${quote(path)}`);
    return file;
  }

  countFiles(state: ArchivedFile['state']): number {
    return [...this.#files.values()].filter((file) => file.state === state).length;
  }

  requireWhole(): void {
    for (const [table, count] of Object.entries(this.manifest.tables))
      if ((this.#counts.get(table as TableName) ?? 0) !== count) throw miscounted(table);
    if (this.countFiles('named') > 0) throw new Error('it lacks a file that a row names');
  }
}

function miscounted(table: string): Error {
  return new Error(`the rows of ${quote(table)} are not as many as the manifest says`);
}
