import { within } from '../core/deadline.ts';
import { Refusal } from '../core/refusal.ts';
import { isSplitting } from '../db/pieces.ts';
import { probeRoom } from '../db/room.ts';
import type { Db } from '../platform/db.ts';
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

/** Rejects if the part does not work, and otherwise tells whether its disk has room. */
type Probe = () => Promise<boolean>;

/** The readiness routes are public, so a result is shared: at most one probe starts each second. */
function sharedCheck({ logger }: Host, name: string, probe: Probe, timeoutMs = TIMEOUT_MS): Check {
  let result: Promise<string | undefined>;
  let reuseUntil = 0;
  let lastFault: string | undefined;

  async function findFault(): Promise<string | undefined> {
    reuseUntil = performance.now() + ABANDON_MS;
    const probing = probe().finally(() => {
      reuseUntil = performance.now() + REUSE_MS;
    });
    const { fault, ...details } = await within(timeoutMs, probing).then(
      (hasRoom) => ({ fault: hasRoom ? undefined : `${name}'s disk is full` }),
      (error) => ({ fault: `${name} is unavailable`, error: String(error) }),
    );
    if (fault && fault !== lastFault) logger.warn(`not ready: the ${fault}`, details);
    if (!fault && lastFault) logger.info(`the ${name} is available again`);
    lastFault = fault;
    return fault;
  }

  return async () => {
    if (performance.now() >= reuseUntil) result = findFault();
    const fault = await result;
    if (fault) throw unavailable(`The ${fault}`);
  };
}

async function probeDatabase(db: Db): Promise<boolean> {
  await db`select 1`;
  return probeRoom(db);
}

async function probeStore(files: FileStore): Promise<boolean> {
  await (await files.get(ABSENT_KEY))?.cancel();
  return (await files.hasRoom?.()) ?? true;
}

export function createReadiness(host: Host, files?: FileStore): Readiness {
  // The embedded database runs one statement at a time, so a late answer means that it is busy, not gone.
  const timeoutMs = isSplitting(host.db) ? ABANDON_MS : TIMEOUT_MS;
  const checks = [sharedCheck(host, 'database', () => probeDatabase(host.db), timeoutMs)];
  if (files) checks.push(sharedCheck(host, 'file store', () => probeStore(files)));
  return async () => {
    if (host.isStopping?.()) throw unavailable('The server is stopping');
    await Promise.all(checks.map((check) => check()));
  };
}
