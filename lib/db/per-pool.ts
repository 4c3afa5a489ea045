import type { Db } from '../platform/db.ts';
import { EVERYWHERE, reaching } from './pieces.ts';

/**
 * Keeps state, such as a queue, for each pool and not in the module. A server has one pool, which its
 * requests share. On an edge runtime each request has its own, so none waits on a request that was ended.
 */
export function perPool<State>(create: (db: Db) => State): (db: Db) => State {
  // By its options, which it shares with what `reaching` makes of it.
  const states = new WeakMap<Db['options'], State>();
  return (db) => {
    const state = states.get(db.options) ?? create(reaching(db, [EVERYWHERE], { waits: true }));
    states.set(db.options, state);
    return state;
  };
}
