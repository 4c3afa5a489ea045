import { EVERYWHERE, type Queries, type SplittingPool, type TakeTurn } from '../../../lib/db/pieces.ts';
import type { Db, Sql } from '../../../lib/platform/db.ts';
import type { Logger } from '../../../lib/platform/logger.ts';
import { Change, type Pace, type Surroundings } from './change.ts';
import { routed, runOn, type Statement, senderTo, textOf } from './routing.ts';
import { Stretches } from './stretches.ts';
import { type Reach, Traffic, whenConnected } from './traffic.ts';
import { defineLogging, UndoLog, watchTables, withoutTriggers } from './undo-log.ts';

const PACE: Pace = { wholeMs: 150, pieceMs: 100, restMs: 200 };

async function sendWhenClear(traffic: Traffic, reach: Reach, statement: Statement): Promise<void> {
  const sql = await traffic.reserve({ ...reach, text: () => textOf(statement) });
  await runOn(sql, statement).finally(() => sql.release());
}

function poolReaching(around: Surroundings, reach: Reach): Db {
  const { pool, traffic } = around;
  const send = senderTo(pool);
  // The pool serves in order, so what enters it now is done before a later change's first piece.
  const isClear = (): boolean => {
    traffic.uses++;
    return reach.waits !== 'always' && (traffic.holds.size === 0 || reach.areas.length === 0);
  };

  function begin(...given: [string, (sql: Sql) => unknown] | [(sql: Sql) => unknown]): unknown {
    const [mode, work] = given.length === 2 ? given : ['', given[0]];
    if (isClear()) return pool.begin(mode, work);
    const attempt = (): Promise<{ result: unknown } | undefined> =>
      pool.begin(mode, async (sql) => (traffic.obstacle(reach) ? undefined : { result: await work(sql) }));
    return traffic.whenClear(reach, () => whenConnected(reach, attempt));
  }

  function batchInTurn(queries: Queries, takeTurn: TakeTurn): Promise<unknown> {
    const own = {
      ...reach,
      text: () => queries.map((query) => textOf(query as unknown as Statement)).join(' '),
    };
    async function attempt(): Promise<{ result: unknown } | undefined> {
      if (isClear()) return { result: await pool.batch(queries) };
      const sql = await whenConnected(reach, () => pool.reserve());
      try {
        return traffic.obstacle(own) ? undefined : { result: await sql.batch(queries) };
      } finally {
        sql.release();
      }
    }
    return traffic.whenClear(own, () => takeTurn(attempt));
  }

  const added: SplittingPool = {
    reaching: (areas, waits = reach.waits) => poolReaching(around, { areas, waits }),
    isChanging: () => traffic.within(reach) !== undefined,
    giveWay: () => traffic.rest(around.pace.restMs),
    batchInTurn,
    inPieces(work, splitting) {
      traffic.uses++;
      return new Change(around, reach, work, splitting).run();
    },
  };
  const db = routed(pool, (statement) => {
    if (isClear()) send(statement);
    else sendWhenClear(traffic, reach, statement).catch((error) => statement.reject(error));
  });
  return Object.assign(db, added, {
    begin,
    reserve: () => (isClear() ? pool.reserve() : traffic.reserve(reach)),
  });
}

/** Each piece is committed, so that a kill meanwhile loses no more than one. */
async function undoLeft(pool: Db, log: UndoLog, { pieceMs }: Pace): Promise<void> {
  await new Stretches(pool, {
    ms: pieceMs,
    lease: () => pool.reserve().then((sql) => ({ sql, release: () => sql.release() })),
    afterBegin: (sql) => withoutTriggers(sql),
    mayPause: async () => true,
    beforeLastCommit: (sql) => log.drop(sql),
  }).run((sql) => log.undo(sql));
}

/** Undoes what the last run left unfinished, and gives the pool that everything else must use. */
export async function splittingPool(pool: Db, logger: Logger, pace = PACE): Promise<Db> {
  let isDefined = false;
  async function define(): Promise<void> {
    if (!isDefined) await defineLogging(pool);
    isDefined = true;
  }

  for (const log of await UndoLog.left(pool)) {
    logger.info('undoing a change that the last run left unfinished');
    await define();
    await undoLeft(pool, log, pace);
  }
  const prepareLogging = (): Promise<void> => define().then(() => watchTables(pool));
  const around = { pool, traffic: new Traffic(pool), pace, logger, prepareLogging };
  return poolReaching(around, { areas: [EVERYWHERE], waits: true });
}
