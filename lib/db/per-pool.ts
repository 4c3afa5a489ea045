import type { Db } from '../platform/db.ts';

/**
 * Keeps state, such as a queue, for each pool and not in the module. A server has one pool, which its
 * requests share. On an edge runtime each request has its own, so none waits on a request that was ended.
 */
export function perPool<State>(create: (db: Db) => State): (db: Db) => State {
  const states = new WeakMap<Db, State>();
  return (db) => {
    const state = states.get(db) ?? create(db);
    states.set(db, state);
    return state;
  };
}
