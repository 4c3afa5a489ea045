import { quote, Refusal } from '../../../core/refusal.ts';
import type { Sql } from '../../../platform/db.ts';
import type { EngagementTable } from '../../engagements/tables.ts';
import { requireValue } from '../../fields/checking.ts';
import type { FieldHolder, GivenValues } from '../../fields/schemas.ts';
import type { Renumbering } from '../tables/definition.ts';
import type { Contents } from './contents.ts';
import type { PlacedField } from './fields.ts';
import { IdRuns } from './id-runs.ts';

const IDS_AT_ONCE = 20_000;
const MAX_TRACES = 100_000;
/** The target of a Markdown link or picture. Elsewhere, as in a quoted request, the same letters are only text. */
const ATTACHMENT = /(\][(:]\s{0,99}<?attachment:)([1-9]\d{0,14})(?!\d)/g;

async function reserveIds(sql: Sql, table: string, count: number): Promise<number[]> {
  const [{ ids }] = await sql<[{ ids: number[] }]>`
    select json_agg(id order by id) as ids from (
      select nextval((select pg_get_serial_sequence(${`tracker_${table}`}, 'id')::regclass)) as id
      from generate_series(1, ${count}::int)) reserved`;
  return ids;
}

/** Every id that an import stores is one that it has reserved, so no row can lead outside the archive. */
export class NewIds implements Renumbering {
  readonly #contents: Contents;
  readonly #fields: PlacedField[];
  readonly #ids = new Map<string, IdRuns>();
  /** By table and old id. Zero until it is reserved. */
  readonly #traces = new Map<string, number>();
  #unreserved: [table: EngagementTable, key: string][] = [];

  constructor(contents: Contents, fields: PlacedField[]) {
    this.#contents = contents;
    this.#fields = fields;
  }

  /** The new ids are in the order of the old ones, since lists and histories are sorted by id. */
  async reserve(sql: Sql): Promise<void> {
    for (const [table, { count }] of this.#contents.ids) {
      const runs = new IdRuns();
      for (let left = count; left > 0; left -= IDS_AT_ONCE)
        for (const id of await reserveIds(sql, table, Math.min(left, IDS_AT_ONCE))) runs.add(id);
      this.#ids.set(table, runs);
    }
  }

  /** Runs `work` again if it has met ids without a row, once those have been reserved. */
  async settled<Result>(sql: Sql, work: () => Result): Promise<Result> {
    const result = work();
    if (this.#unreserved.length === 0) return result;
    for (const table of new Set(this.#unreserved.map(([each]) => each))) {
      const keys = this.#unreserved.filter(([each]) => each === table).map(([, key]) => key);
      const ids = await reserveIds(sql, table, keys.length);
      for (const [at, key] of keys.entries()) this.#traces.set(key, ids[at] as number);
    }
    this.#unreserved = [];
    return work();
  }

  #find(table: EngagementTable, id: number): number | undefined {
    const rank = this.#contents.ids.get(table)?.rankOf(id);
    return rank === undefined ? undefined : this.#ids.get(table)?.at(rank);
  }

  id(table: EngagementTable, id: number): number {
    const found = this.#find(table, id);
    if (found === undefined)
      throw new Refusal('invalid', `it refers to row ${id} of ${table}, which is not in the archive`);
    return found;
  }

  trace(table: EngagementTable, id: number): number {
    const key = `${table} ${id}`;
    const found = this.#find(table, id) ?? this.#traces.get(key);
    if (found !== undefined) return found;
    if (this.#traces.size >= MAX_TRACES)
      throw new Refusal('invalid', `an archive may refer to at most ${MAX_TRACES} rows that are gone`);
    this.#traces.set(key, 0);
    this.#unreserved.push([table, key]);
    return 0;
  }

  markdown(text: string): string {
    return text.replace(ATTACHMENT, (_, opening, id) => opening + this.trace('attachments', Number(id)));
  }

  #definitionOf(holder: FieldHolder, name: string): PlacedField | undefined {
    return this.#fields.find((field) => field.applies_to === holder && field.name === name);
  }

  /** A history may hold a field that has since been deleted. */
  field(holder: FieldHolder, name: string): string {
    return this.#definitionOf(holder, name)?.nameHere ?? name;
  }

  requireValues(holder: FieldHolder, values: GivenValues): void {
    for (const [name, value] of Object.entries(values)) {
      const field = this.#definitionOf(holder, name);
      if (!field) throw new Refusal('invalid', `the archive does not define the custom field ${quote(name)}`);
      if (requireValue(field, value) !== value)
        throw new Refusal('invalid', `the custom field ${name} cannot hold ${quote(String(value))}`);
    }
  }

  fileKey(path: string): string {
    return this.#contents.file(path).key;
  }
}
