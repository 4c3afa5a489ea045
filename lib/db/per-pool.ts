import type { Db } from '../platform/db.ts';

/**
 * State that requests wait on, kept for each pool rather than for the module. A server has one pool, so
 * its requests share it. At the edge each request has its own, and none waits on one that may be ended.
 */
export function perPool<State>(create: (db: Db) => State): (db: Db) => State {
  const states = new WeakMap<Db, State>();
  return (db) => {
    const state = states.get(db) ?? create(db);
    states.set(db, state);
    return state;
  };
}
