import type { z } from 'zod';
import type { Settings } from '../../config/settings.ts';
import { quote, Refusal, type SizeLimit, tooLarge } from '../../core/refusal.ts';
import { parseInput } from '../../formats/input/parse.ts';
import { decodeText } from '../../formats/text/encoding.ts';
import { readUpload } from '../../http/multipart.ts';
import type { FileStore } from '../../platform/file-store.ts';
import type { Call, Preparation } from '../operations/definition.ts';
import { contentOf, type StoredFile } from './download.ts';
import { encodeFile, fileEncodingOf } from './encodings.ts';
import { nameOf } from './paths.ts';
import { MAX_TEXT_BYTES, onePath, type TextContent, type textFileInput, uploadFields } from './schemas.ts';
import type { NewFile } from './service.ts';

type Staging = Pick<Call, 'request' | 'host'> & Preparation;

function uploadLimit(settings: Settings): SizeLimit {
  return { bytes: settings.max_upload_bytes, setting: 'max_upload_bytes' };
}

/** The form's fields outrank the query's. */
export async function stageUpload(
  { request, host, stageFile }: Staging,
  query: z.output<typeof uploadFields>,
): Promise<NewFile> {
  const { file, fields } = await readUpload(request, uploadLimit(host.settings));
  const given = { ...query, ...fields };
  const ownName = nameOf(file.name) || undefined;
  const {
    dir = '',
    name,
    overwrite = false,
  } = parseInput(uploadFields, { name: ownName, ...given }, 'field');
  if (!name) throw new Refusal('invalid', 'name is required, because the file came without one');
  const { path } = parseInput(onePath, { path: `${dir}/${name}` }, 'field');
  return { path, overwrite, size: file.size, key: await stageFile(file) };
}

export async function stageText(
  { host, stageFile }: Staging,
  { path, content, encoding = 'utf-8' }: z.output<typeof textFileInput>,
): Promise<NewFile> {
  const file = encodeFile(content, encoding);
  const limit = uploadLimit(host.settings);
  if (file.size > limit.bytes) throw tooLarge('The content', limit);
  return { path, overwrite: true, size: file.size, key: await stageFile(file) };
}

export async function readText(files: FileStore, file: StoredFile): Promise<TextContent> {
  const name = quote(file.name);
  if (file.size > MAX_TEXT_BYTES) throw tooLarge(`As text, ${name}`, { bytes: MAX_TEXT_BYTES });
  const bytes = new Uint8Array(await new Response(await contentOf(files, file)).arrayBuffer());
  try {
    return { content: decodeText(bytes, name), encoding: fileEncodingOf(bytes) };
  } catch {
    // The file may be an image, so the message suggests a download and not another encoding.
    const text = 'text in UTF-8, or in UTF-16 with a byte order mark';
    throw new Refusal('invalid', `${name} is not ${text}; download it instead`);
  }
}
