import { type BackupSource, writeArchive } from '../../lib/backup/write-archive.ts';
import { archiveHost } from '../adapters/archive-host.ts';
import type { Fetch } from '../listening/operator-socket.ts';

const PATH = '/operator/backup';
const ALLOW_MISSING = 'allow_missing_files';

/** Adds the backup to what a server offers on its operator's socket. */
export function withBackupRoute(
  source: Omit<BackupSource, 'allowMissingFiles'>,
  others: (request: Request) => Response | Promise<Response>,
): Fetch {
  return async (request) => {
    const { pathname, searchParams } = new URL(request.url);
    if (pathname !== PATH) return others(request);
    const archive = writeArchive(archiveHost, {
      ...source,
      allowMissingFiles: searchParams.has(ALLOW_MISSING),
    });
    return new Response(archive, { headers: { 'Content-Type': 'application/gzip' } });
  };
}

export async function requestBackup(
  server: Fetch,
  allowMissingFiles: boolean,
): Promise<AsyncIterable<Uint8Array>> {
  const reply = await server(
    new Request(`http://localhost${PATH}${allowMissingFiles ? `?${ALLOW_MISSING}` : ''}`),
  );
  if (!reply.ok || !reply.body) throw new Error(`the running server answered ${reply.status}`);
  return reply.body;
}
