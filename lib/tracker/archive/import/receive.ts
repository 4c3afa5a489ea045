import { FILES } from '../../../archive/layout.ts';
import { type ArchiveFile, unpackArchive } from '../../../archive/tar.ts';
import { Refusal } from '../../../core/refusal.ts';
import { webStreamOf } from '../../../core/streams.ts';
import { mediaTypeOf, receiveBody } from '../../../http/body.ts';
import { waitIfLarge } from '../../../http/work-queues.ts';
import type { Caller } from '../../operations/caller.ts';
import type { Call, Preparation } from '../../operations/definition.ts';
import { archivesOf } from '../format.ts';
import type { Contents } from './contents.ts';
import { inspectArchive, sizeLimitOf } from './inspect.ts';
import { type ReceivedTemplate, receiveTemplate } from './template.ts';

export interface Received {
  archive: ArchiveFile;
  contents: Contents;
  template: ReceivedTemplate | undefined;
}

export type Receiving = Pick<Call, 'request' | 'host'> & { caller: Caller } & Preparation;

async function stageFiles(
  call: Receiving,
  archive: ArchiveFile,
  contents: Contents,
): Promise<Received['template']> {
  let template: ReceivedTemplate | undefined;
  for await (const entry of unpackArchive(archivesOf(call.host), archive)) {
    if (entry.name === contents.template?.file)
      template = await receiveTemplate(call, contents.template.name, entry);
    else if (entry.name.startsWith(FILES))
      contents.file(entry.name).key = await call.stageFile({
        stream: () => webStreamOf(entry.content) as ReadableStream<Uint8Array<ArrayBuffer>>,
      });
  }
  return template;
}

/** Checks all of the upload, and only then stores its files. */
export async function receiveArchive(call: Receiving): Promise<Received> {
  const { request, host } = call;
  if (mediaTypeOf(request) === 'multipart/form-data')
    throw new Refusal(
      'unsupported_media_type',
      'Send the archive as the whole body and not in a form, as curl -X POST -T FILE does',
    );
  const archives = archivesOf(host);
  const archive = await receiveBody(request, sizeLimitOf(host.settings));
  // Even a small archive can unpack to much.
  await waitIfLarge(request, Infinity);
  const contents = await inspectArchive(archives, archive, host.settings);
  return { archive, contents, template: await stageFiles(call, archive, contents) };
}
