import { within } from '../core/deadline.ts';
import { Refusal } from '../core/refusal.ts';
import type { FileStore } from '../platform/file-store.ts';
import type { Host } from '../platform/host.ts';

const TIMEOUT_MS = 2000;
const REUSE_MS = 1000;
/** A probe on a dead connection can hang long after new ones work again. */
const ABANDON_MS = 10_000;
/** No file has this key, so a working store answers "not found". */
const ABSENT_KEY = 'readiness';

/** Resolves if the service can do its work, and otherwise refuses with 503. */
export type Readiness = () => Promise<void>;

type Check = () => Promise<void>;

function unavailable(message: string): Refusal {
  return new Refusal('unavailable', message, { 'Retry-After': '5' });
}

/** The readiness routes are public, so a result is shared: at most one probe starts each second. */
function sharedCheck({ logger }: Host, name: string, probe: () => PromiseLike<unknown>): Check {
  let result = Promise.resolve(true);
  let reuseUntil = 0;
  let failing = false;

  async function runProbe(): Promise<boolean> {
    reuseUntil = performance.now() + ABANDON_MS;
    const probing = Promise.resolve(probe()).finally(() => {
      reuseUntil = performance.now() + REUSE_MS;
    });
    try {
      await within(TIMEOUT_MS, probing);
      if (failing) logger.info(`the ${name} is available again`);
      failing = false;
    } catch (error) {
      if (!failing) logger.warn(`not ready: the ${name} is unavailable`, { error: String(error) });
      failing = true;
    }
    return !failing;
  }

  return async () => {
    if (performance.now() >= reuseUntil) result = runProbe();
    if (!(await result)) throw unavailable(`The ${name} is unavailable`);
  };
}

export function createReadiness(host: Host, files?: FileStore): Readiness {
  const checks = [sharedCheck(host, 'database', () => host.db`select 1`)];
  if (files)
    checks.push(sharedCheck(host, 'file store', async () => (await files.get(ABSENT_KEY))?.cancel()));
  return async () => {
    if (host.isStopping?.()) throw unavailable('The server is stopping');
    await Promise.all(checks.map((check) => check()));
  };
}
