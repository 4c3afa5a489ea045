import { messageOf } from '../../../core/errors.ts';
import { engagementExports, type Requester } from '../../../http/work-queues.ts';
import type { Logger } from '../../../platform/logger.ts';
import { attachmentHeaders } from '../../files/download.ts';
import { sweepLooseFiles } from '../../files/lifecycle.ts';
import { ARCHIVE_TYPE } from '../format.ts';
import { Spool } from './spool.ts';
import { type ExportSource, writeExport } from './write.ts';

/** An export that is done by then gets its length, or an error status. A longer one streams. */
const FIRST_BYTE_MS = 5000;

export async function exportReply(
  source: ExportSource,
  requester: Requester,
  code: string,
  logger: Logger,
): Promise<Response> {
  const spool = new Spool(await source.archives.openTempFile());
  let timer: ReturnType<typeof setTimeout> | undefined;
  let isStreaming = false;
  const isWhole = await new Promise<boolean>((resolve, reject) => {
    async function onRead(): Promise<void> {
      await source.onRead();
      timer = setTimeout(() => {
        isStreaming = true;
        resolve(false);
      }, FIRST_BYTE_MS);
    }
    engagementExports
      .take(source.db, requester, () => writeExport({ ...source, onRead }, spool))
      .finally(() => clearTimeout(timer))
      .then(
        () => {
          spool.end();
          resolve(true);
        },
        async (error) => {
          spool.end(error);
          if (isStreaming) return logger.error('an export failed', { error: messageOf(error) });
          await spool.close();
          reject(error);
        },
      )
      // What was deleted during the export has waited for it.
      .then(() => sweepLooseFiles(source))
      .catch((error) => logger.warn('could not remove unused files yet', { error: messageOf(error) }));
  });
  const headers = attachmentHeaders(`${code}.parapet.tar.gz`, ARCHIVE_TYPE);
  return new Response(spool.read(), {
    headers: { ...headers, ...(isWhole && { 'Content-Length': String(spool.size) }) },
  });
}
