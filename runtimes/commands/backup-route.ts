import { tmpdir } from 'node:os';
import { type BackupSource, writeArchive } from '../../lib/backup/write-archive.ts';
import type { TempFile } from '../../lib/platform/archive-host.ts';
import { archiveHost, openTempFile } from '../adapters/archive-host.ts';
import type { Fetch } from '../listening/operator-socket.ts';
import { hasRoomIn, sparingRoom } from '../system/room.ts';

const PATH = '/operator/backup';
const ALLOW_MISSING = 'allow_missing_files';
const FOLDER = 'folder';

/** Beside the backup, so as not to fill the database's disk. The server's user may not be allowed there. */
async function openScratch(folder: string | null, dataDir: string): Promise<TempFile> {
  const beside = folder && (await openTempFile(folder).catch(() => undefined));
  if (beside) return beside;
  return (await hasRoomIn(dataDir)) ? openTempFile(dataDir, sparingRoom(dataDir)) : openTempFile(tmpdir());
}

/** Adds the backup to what a server offers on its operator's socket. */
export function withBackupRoute(
  { dataDir, ...stores }: Pick<BackupSource, 'db' | 'files'> & { dataDir: string },
  others: (request: Request) => Response | Promise<Response>,
): Fetch {
  return async (request) => {
    const { pathname, searchParams } = new URL(request.url);
    if (pathname !== PATH) return others(request);
    const archive = writeArchive(archiveHost, {
      ...stores,
      openTempFile: () => openScratch(searchParams.get(FOLDER), dataDir),
      allowMissingFiles: searchParams.has(ALLOW_MISSING),
      sharesConnection: true,
    });
    return new Response(archive, { headers: { 'Content-Type': 'application/gzip' } });
  };
}

/** Node's own message for that is a bare "aborted". */
async function* untilCutOff(archive: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  try {
    yield* archive;
  } catch (cause) {
    throw new Error('the running server stopped before it had sent the whole backup', { cause });
  }
}

/** `folder` is where the backup will be saved. */
export async function requestBackup(
  server: Fetch,
  allowMissingFiles: boolean,
  folder: string,
): Promise<AsyncIterable<Uint8Array>> {
  const query = new URLSearchParams({ [FOLDER]: folder, ...(allowMissingFiles && { [ALLOW_MISSING]: '' }) });
  const reply = await server(new Request(`http://localhost${PATH}?${query}`));
  if (!reply.ok || !reply.body) throw new Error(`the running server answered ${reply.status}`);
  return untilCutOff(reply.body);
}
