// While a change runs in pieces, triggers keep the old image of each row that it removes or changes, and the key
// of each that it adds. A change has a log table of its own, which its last commit drops. So a log that is found
// at the start belongs to a change that never ended.
import type { Write } from '../../../lib/db/pieces.ts';
import type { Sql } from '../../../lib/platform/db.ts';

/** Outside the search path, so that backups and migrations do not see it. */
export const LOG_SCHEMA = 'parapet_undo';
export const SCRATCH_PREFIX = 'scratch_';
/** An entry of this size is undone in a few milliseconds. */
const ENTRY_KEYS = 1000;
const ENTRY_CHARACTERS = 256 * 1024;

// An update is one step, because undoing it takes its rows out before it puts the old ones back. A cascade can
// update a row twice in one statement, and then the first image counts.
const FUNCTIONS = `
  create schema if not exists ${LOG_SCHEMA};
  create sequence if not exists ${LOG_SCHEMA}.steps;

  create or replace function ${LOG_SCHEMA}.key_of(relation oid, prefix text) returns text language plpgsql stable as $$
  begin
    return (
      select string_agg(prefix || quote_ident(attname), ', ' order by attnum)
      from pg_index join pg_attribute on attrelid = indrelid and attnum = any(indkey)
      where indrelid = relation and indisprimary);
  end $$;

  create or replace function ${LOG_SCHEMA}.keep() returns trigger language plpgsql as $$
  declare
    log text := current_setting('parapet.undo_log');
    step bigint := case when tg_op = 'UPDATE' then nextval('${LOG_SCHEMA}.steps') end;
  begin
    if tg_op <> 'INSERT' then
      if not exists (select from old_rows) then return null; end if;
      execute format($keep$
        insert into %s (step, place, relation, operation, images)
        select coalesce($1, nextval('${LOG_SCHEMA}.steps')), place, $2, $3, array_agg(image) from (
          select image, sum(octet_length(image)) over (rows unbounded preceding) / ${ENTRY_CHARACTERS} as place
          from (select (old_rows.*)::text as image from old_rows offset 0) texts) placed
        group by place$keep$, log) using step, tg_relid, tg_op;
    end if;
    if tg_op <> 'DELETE' then
      if not exists (select from new_rows) then return null; end if;
      execute format($keep$
        insert into %s (step, place, relation, operation, keys)
        select coalesce($1, nextval('${LOG_SCHEMA}.steps')), -1, $2, $3, json_agg(key) from (
          select row_to_json(keyed.*) as key, row_number() over () / ${ENTRY_KEYS} as place
          from (select %s from new_rows) keyed) placed
        group by place$keep$, log, coalesce(${LOG_SCHEMA}.key_of(tg_relid, ''), '*')) using step, tg_relid, tg_op;
    end if;
    return null;
  end $$;

  create or replace function ${LOG_SCHEMA}.watch_tables() returns void language plpgsql as $$
  declare
    relation regclass;
  begin
    for relation in
      select oid from pg_class c where relkind = 'r' and relnamespace = current_schema()::regnamespace
        and not exists (select from pg_trigger where tgrelid = c.oid and tgname = 'undo_insert')
    loop
      execute format($watch$
        create trigger undo_insert after insert on %1$s referencing new table as new_rows %2$s;
        create trigger undo_update after update on %1$s referencing old table as old_rows new table as new_rows %2$s;
        create trigger undo_delete after delete on %1$s referencing old table as old_rows %2$s$watch$, relation,
        $call$when (current_setting('parapet.undo_log', true) <> '') execute function ${LOG_SCHEMA}.keep()$call$);
    end loop;
  end $$;

  create or replace function ${LOG_SCHEMA}.undo_step(log regclass) returns boolean language plpgsql
  set enable_seqscan = off set enable_hashjoin = off set enable_mergejoin = off as $$
  declare
    last_step bigint;
    entry record;
    key text;
    columns text;
  begin
    execute format('select max(step) from %s', log) into last_step;
    for entry in execute format('select * from %s where step = $1 order by place', log) using last_step loop
      key := ${LOG_SCHEMA}.key_of(entry.relation, '');
      if entry.images is not null then
        select string_agg(quote_ident(attname), ', ') into columns from pg_attribute
        where attrelid = entry.relation and attnum > 0 and not attisdropped and attgenerated = '';
        execute format('insert into %1$s (%2$s) overriding system value select %2$s from unnest($1::%1$s[]) %3$s',
          entry.relation, columns, 'on conflict (' || key || ') do nothing') using entry.images;
      elsif key is not null then
        execute format('delete from %1$s t using json_populate_recordset(null::%1$s, $1) k where (%2$s) = (%3$s)',
          entry.relation, ${LOG_SCHEMA}.key_of(entry.relation, 't.'), ${LOG_SCHEMA}.key_of(entry.relation, 'k.'))
        using entry.keys;
      else
        execute format($whole$
          delete from %1$s t
          where ((t.*)::text in (select (k.*)::text from json_populate_recordset(null::%1$s, $1) k)) is true$whole$,
          entry.relation) using entry.keys;
      end if;
    end loop;
    execute format('delete from %s where step = $1', log) using last_step;
    return last_step is not null;
  end $$`;

export async function defineLogging(sql: Sql): Promise<void> {
  await sql.unsafe(FUNCTIONS);
}

/** Gives triggers to the tables that have none yet. They do nothing outside a change in pieces. */
export async function watchTables(sql: Sql): Promise<void> {
  await sql.unsafe(`select ${LOG_SCHEMA}.watch_tables()`);
}

export class UndoLog {
  /** A temporary table that the change may make. It goes with the log. */
  readonly scratchTable: string;
  readonly #table: string;
  readonly #written = new Map<string, Write>();
  #readUpTo = 0;

  constructor(name = `log_${crypto.randomUUID().replaceAll('-', '')}`) {
    this.#table = `${LOG_SCHEMA}.${name}`;
    this.scratchTable = SCRATCH_PREFIX + name;
  }

  /** The logs of the changes that a kill or a stop cut off. */
  static async left(sql: Sql): Promise<UndoLog[]> {
    const tables = await sql<{ name: string }[]>`
      select relname as name from pg_class where relnamespace = to_regnamespace(${LOG_SCHEMA}) and relkind = 'r'`;
    return tables.map(({ name }) => new UndoLog(name));
  }

  /** Logs what the transaction writes from here on. */
  async start(sql: Sql): Promise<void> {
    await sql.unsafe(`
      create table ${this.#table} (
        step bigint, place bigint, relation regclass, operation text, keys json, images text[]);
      create index on ${this.#table} (step);
      set local parapet.undo_log = '${this.#table}'`);
  }

  /** `pg_settings` does not list it. */
  get setting(): { name: string; setting: string } {
    return { name: 'parapet.undo_log', setting: this.#table };
  }

  async written(sql: Sql): Promise<Write[]> {
    const added = await sql.unsafe<(Write & { step: number })[]>(`
      select relation::text as table, operation, max(step) as step from ${this.#table}
      where step > ${this.#readUpTo} group by 1, 2`);
    for (const { step, ...write } of added) {
      this.#written.set(`${write.operation} ${write.table}`, write);
      this.#readUpTo = Math.max(this.#readUpTo, step);
    }
    return [...this.#written.values()];
  }

  /** Each step leaves the log with its commit, so this can stop and go on anywhere. */
  async undo(sql: Sql): Promise<void> {
    const [{ exists }] = await sql<
      [{ exists: boolean }]
    >`select to_regclass(${this.#table}) is not null as exists`;
    if (!exists) return;
    await withoutTriggers(sql);
    for (let more = true; more; )
      [{ more }] = await sql.unsafe(`select ${LOG_SCHEMA}.undo_step('${this.#table}') as more`);
  }

  async drop(sql: Sql): Promise<void> {
    // After a kill, the session no longer counts the scratch table as its own.
    const scratch = await sql<{ name: string }[]>`
      select oid::regclass::text as name from pg_class where relname = ${this.scratchTable}`;
    await sql.unsafe(`drop table if exists ${[this.#table, ...scratch.map(({ name }) => name)]}`);
  }
}

/** Also without foreign keys, until the transaction ends. */
export async function withoutTriggers(sql: Sql): Promise<void> {
  await sql`set local session_replication_role = replica`;
}
