import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../lib/core/errors.ts';
import { isDatabaseUnreachable } from '../../../lib/db/errors.ts';
import type { Area, Claiming, Pause, PauseRule, Splitting } from '../../../lib/db/pieces.ts';
import { hasRoom, requireRoom } from '../../../lib/db/room.ts';
import type { Db, Sql } from '../../../lib/platform/db.ts';
import type { Logger } from '../../../lib/platform/logger.ts';
import { markSequences } from './sequences.ts';
import { Stretches, type StretchRules } from './stretches.ts';
import type { Hold, Reach, Traffic } from './traffic.ts';
import { SCRATCH_PREFIX, UndoLog, withoutTriggers } from './undo-log.ts';

const UNDO_RETRY_MS = 5000;

export interface Pace {
  /** How long a change may run as one transaction. */
  wholeMs: number;
  pieceMs: number;
  /** The most that others get between two pieces. */
  restMs: number;
}

export interface Surroundings {
  pool: Db;
  traffic: Traffic;
  pace: Pace;
  logger: Logger;
  prepareLogging(): Promise<void>;
}

type Work<Result> = (sql: Sql) => Promise<Result>;
type Setting = { name: string; setting: string };

/** A commit would close a cursor, and could empty or drop a temporary table. */
async function canCommit(sql: Sql): Promise<boolean> {
  const lost = await sql`
    select from pg_cursors where name <> '' and not is_holdable
    union all select from pg_class
    where pg_my_temp_schema() <> 0 and relnamespace = pg_my_temp_schema() and not relname ^@ ${SCRATCH_PREFIX}`;
  return lost.length === 0;
}

async function applyBare(sql: Sql, pause: Pause, step: 'make' | 'takeBack'): Promise<void> {
  if (!pause.meanwhile?.length) return;
  await withoutTriggers(sql);
  for (const each of pause.meanwhile) await each[step](sql);
  await sql`set local session_replication_role = default`;
}

/** One change: first tried as one transaction, then in pieces, and again whenever it meets another change. */
export class Change<Result> {
  readonly #around: Surroundings;
  readonly #reach: Reach;
  readonly #work: Work<Result>;
  readonly #splitting: Splitting;
  #isLarge: boolean;
  #startsAgain = false;
  /** How the last committed piece left things. */
  #paused: { pause: Pause; settings: Setting[] } | undefined;

  constructor(around: Surroundings, reach: Reach, work: Work<Result>, splitting: Splitting) {
    this.#around = around;
    this.#reach = { ...reach, areas: [...reach.areas] };
    this.#work = work;
    this.#splitting = splitting;
    this.#isLarge = splitting.isLarge;
  }

  run(): Promise<Result> {
    return this.#around.traffic.whenClear(this.#reach, async () => {
      this.#startsAgain = false;
      try {
        return { result: await (this.#isLarge ? this.#inPieces() : this.#whole()) };
      } catch (error) {
        // The work may have turned our error into one of its own.
        if (!this.#startsAgain) throw error;
        return undefined;
      }
    });
  }

  #startAgain(): never {
    this.#startsAgain = true;
    throw new Error('The change starts again');
  }

  #claim(areas: Area[], own?: Hold): void {
    this.#reach.areas.push(...areas.filter((area) => !this.#reach.areas.includes(area)));
    if (this.#startsAgain || this.#around.traffic.obstacle(this.#reach, own)) this.#startAgain();
    if (own) own.areas = [...this.#reach.areas];
  }

  #claiming(sql: Sql, own?: Hold): Sql & Claiming {
    return Object.assign(sql, { claim: (areas: Area[]) => this.#claim(areas, own) });
  }

  #whole(): Promise<Result> {
    const { pool, pace } = this.#around;
    let giveIdsBack: (() => Promise<void>) | undefined;
    const stretches = new Stretches(pool, {
      ms: pace.wholeMs,
      lease: () => pool.reserve().then((sql) => ({ sql, release: () => sql.release() })),
      afterBegin: async (sql) => {
        this.#claim([]);
        giveIdsBack = await markSequences(sql);
      },
      mayPause: async () => {
        await giveIdsBack?.();
        this.#isLarge = true;
        return this.#startAgain();
      },
    });
    return this.#runIn(stretches);
  }

  #runIn(stretches: Stretches, own?: Hold): Promise<Result> {
    return stretches.run(async (sql) => {
      const result = await this.#work(this.#claiming(sql, own));
      return this.#startsAgain ? this.#startAgain() : result;
    });
  }

  async #inPieces(): Promise<Result> {
    const { pool, traffic, pace, logger } = this.#around;
    await this.#around.prepareLogging();
    // Those who waited for the last change to these areas go first.
    await traffic.rest(pace.restMs);
    const log = new UndoLog();
    // A deletion that begins on a full disk goes on. Any other change stops while there is room to undo it.
    const needsRoom = this.#splitting.needsRoom || (await hasRoom(pool));
    let end = (): void => {};
    const hold: Hold = { areas: [...this.#reach.areas], ended: new Promise((resolve) => (end = resolve)) };
    const release = (): void => {
      traffic.holds.delete(hold);
      end();
    };
    let rule: PauseRule | undefined;
    this.#paused = undefined;
    const stretches = new Stretches(pool, {
      ...this.#pieceRules(log),
      afterBegin: async (sql) => {
        // Also in later pieces, for an area that it claimed between two.
        this.#claim([], hold);
        if (rule) return this.#resume(sql);
        await log.start(sql);
        rule = await this.#splitting.start(this.#claiming(sql, hold));
      },
      mayPause: async (sql) => {
        this.#claim([], hold);
        const pause =
          (await canCommit(sql)) && (await rule?.(await log.written(sql), this.#claiming(sql, hold)));
        if (!pause) return false;
        if (needsRoom) await requireRoom(pool);
        const hidden = [...new Set([...(hold.hidden ?? []), ...pause.hidden])];
        if (hidden.length !== hold.hidden?.length)
          logger.debug('a long change goes on in pieces', { tables: hidden.join() });
        hold.hidden = hidden;
        await this.#pause(sql, pause, [log.setting]);
        return true;
      },
    });

    Object.assign(stretches.sql, { scratchTable: log.scratchTable });
    traffic.holds.add(hold);
    try {
      const result = await this.#runIn(stretches, hold);
      release();
      return result;
    } catch (error) {
      if (!hold.hidden) release();
      else await this.#undoUntilDone(log, release);
      throw error;
    }
  }

  #pieceRules(log: UndoLog): Omit<StretchRules, 'afterBegin' | 'mayPause'> {
    const { traffic, pace } = this.#around;
    return {
      ms: pace.pieceMs,
      lease: () => traffic.leaseForPiece(pace.restMs),
      beforeLastCommit: (sql) => log.drop(sql),
    };
  }

  async #pause(sql: Sql, pause: Pause, more: Setting[] = []): Promise<void> {
    const settings = await sql<Setting[]>`select name, setting from pg_settings where source = 'session'`;
    this.#paused = { pause, settings: [...settings, ...more] };
    await applyBare(sql, pause, 'make');
    // The log is written in order, so the last commit's sync covers this one.
    await sql`set local synchronous_commit = off`;
  }

  async #resume(sql: Sql): Promise<void> {
    if (!this.#paused) return;
    await applyBare(sql, this.#paused.pause, 'takeBack');
    await sql`
      select set_config(name, setting, true)
      from json_to_recordset(${JSON.stringify(this.#paused.settings)}::text::json) as (name text, setting text)`;
  }

  #undo(log: UndoLog): Promise<void> {
    const pause = this.#paused?.pause ?? { hidden: [] };
    this.#paused = { pause, settings: [] };
    return new Stretches(this.#around.pool, {
      ...this.#pieceRules(log),
      afterBegin: (sql) => this.#resume(sql),
      mayPause: (sql) => this.#pause(sql, pause).then(() => true),
    }).run((sql) => log.undo(sql));
  }

  /** Waits for the first try only. The areas stay held until one succeeds, or the next start does it. */
  async #undoUntilDone(log: UndoLog, release: () => void): Promise<void> {
    try {
      await this.#undo(log);
      release();
    } catch (error) {
      this.#startsAgain = false;
      if (isDatabaseUnreachable(error)) return;
      this.#around.logger.error('could not undo an unfinished change yet', { error: messageOf(error) });
      void sleep(UNDO_RETRY_MS, undefined, { ref: false }).then(() => this.#undoUntilDone(log, release));
    }
  }
}
