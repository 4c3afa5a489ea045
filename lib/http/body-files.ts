import { Content } from '../core/content.ts';
import { Refusal } from '../core/refusal.ts';
import { perPool } from '../db/per-pool.ts';
import type { Chunks, TempFile } from '../platform/archive-host.ts';
import type { Host } from '../platform/host.ts';
import { RETRY_SECONDS, type Requester } from './work-queues.ts';

export const MAX_FILES_OF_CALLER = 20;
/** Neither counts the body that asks, which has a limit of its own. */
export const MAX_BYTES_OF_CALLER = 2 * 1024 ** 3;
const MAX_BYTES_OF_ALL = 16 * 1024 ** 3;
const CHECK_EVERY_BYTES = 4 * 1024 * 1024;

export type BodyHost = Pick<Host, 'db' | 'openTempFile'>;

interface BodyFile {
  caller: string;
  declared: number;
  file?: TempFile;
}

/** Writes a body to a temporary file, which lasts until its request has been answered. */
type Spooler = (declared: number, ...parts: Chunks[]) => Promise<Content>;

const openFilesOf = perPool(() => new Set<BodyFile>());
const spoolers = new WeakMap<Request, Spooler>();

function noRoom(cause: string): Refusal {
  return new Refusal('unavailable', `${cause}; try again later`, { 'Retry-After': String(RETRY_SECONDS) });
}

/** A declared length counts only against its own caller, so nobody can take up the room without sending. */
function requireRoom(open: Set<BodyFile>, asking: BodyFile): void {
  const others = [...open].filter((body) => body !== asking);
  const own = others.filter(({ caller }) => caller === asking.caller);
  if (own.length >= MAX_FILES_OF_CALLER)
    throw noRoom(`One caller may send ${MAX_FILES_OF_CALLER} large bodies at once`);
  if (
    own.reduce((sum, { declared, file }) => sum + Math.max(declared, file?.size ?? 0), 0) >
    MAX_BYTES_OF_CALLER
  )
    throw noRoom(`Your other large bodies take more than ${MAX_BYTES_OF_CALLER} bytes already`);
  if (others.reduce((sum, { file }) => sum + (file?.size ?? 0), 0) > MAX_BYTES_OF_ALL)
    throw noRoom(`The large bodies that are being received take more than ${MAX_BYTES_OF_ALL} bytes`);
}

/** Runs `work`, during which `spoolerOf` serves the request if the host has temporary files. */
export async function withBodyFile<Result>(
  host: BodyHost,
  { name, request }: Requester,
  work: () => Promise<Result>,
): Promise<Result> {
  const { db, openTempFile } = host;
  if (!openTempFile) return work();
  const open = openFilesOf(db);
  const body: BodyFile = { caller: name, declared: 0 };
  spoolers.set(request, async (declared, ...parts) => {
    requireRoom(open, body);
    open.add(Object.assign(body, { declared }));
    const file = await openTempFile();
    body.file = file;
    let checked = 0;
    for (const chunks of parts)
      for await (const chunk of chunks) {
        await file.append([chunk]);
        if (file.size - checked < CHECK_EVERY_BYTES) continue;
        checked = file.size;
        requireRoom(open, body);
      }
    return new Content(file, file.size);
  });
  try {
    return await work();
  } finally {
    open.delete(body);
    await body.file?.close();
  }
}

export function spoolerOf(request: Request): Spooler | undefined {
  return spoolers.get(request);
}
