import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import process from 'node:process';
import { fileForm } from '../../lib/client/form.ts';
import type { Input } from '../terminal/command.ts';
import { explainFile, UsageError } from '../terminal/failure.ts';
import { nameOfInput } from '../terminal/files.ts';
import type { Output } from '../terminal/output.ts';

/** A file is held in memory while it is sent. */
const MAX_FILE_BYTES = 1024 ** 3;
const CHUNK_BYTES = 64 * 1024;

export interface FileToSend {
  upload: ReadableStream<Uint8Array>;
  headers: Record<string, string>;
}

/** Finds a mistyped name before the first file is sent. */
export async function checkUploads(files: string[]): Promise<void> {
  if (files.indexOf('-') !== files.lastIndexOf('-')) throw new UsageError('- may be given only once');
  for (const file of files.filter((name) => name !== '-')) {
    const found = await stat(file).catch(explainFile('read', file));
    if (found.isDirectory()) throw new Error(`Cannot read ${file}: it is a folder`);
    if (found.size > MAX_FILE_BYTES)
      throw new Error(`Cannot read ${file}: it is over ${MAX_FILE_BYTES} bytes`);
  }
}

/** The `--name` to store a file under. Standard input has none of its own. */
export function chosenName(input: Input, files: string[]): string | undefined {
  const name = input.text('name');
  if (name !== undefined && files.length > 1) throw new UsageError('--name can name only one file');
  if (!name && files.includes('-')) throw new UsageError('Standard input needs a --name');
  return name;
}

async function readBytes(file: string): Promise<Uint8Array<ArrayBuffer>[]> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for await (const chunk of file === '-' ? process.stdin : createReadStream(file)) {
    size += chunk.length;
    if (size > MAX_FILE_BYTES) throw new Error(`it is over ${MAX_FILE_BYTES} bytes`);
    chunks.push(chunk);
  }
  return chunks;
}

/** The panel shows a screenshot only if it was sent as an image. */
function imageTypeOf(name: string): string | undefined {
  const ending = /\.(png|jpe?g|gif|webp)$/i.exec(name)?.[1]?.toLowerCase();
  return ending && `image/${ending.replace('jpg', 'jpeg')}`;
}

/** A form with the exact bytes of a file or `-`. It draws a progress bar as it is sent. */
export async function uploadOf(
  file: string,
  output: Output,
  fields: Record<string, string | undefined> = {},
): Promise<FileToSend> {
  const name = fields.name ?? basename(nameOfInput(file));
  const chunks = await readBytes(file).catch(explainFile('read', nameOfInput(file)));
  const filled = Object.fromEntries(Object.entries({ ...fields, name }).filter(([, value]) => value));
  const encoded = new Response(fileForm(new File(chunks, 'file', { type: imageTypeOf(name) }), filled));
  const type = encoded.headers.get('Content-Type') ?? '';
  const bytes = new Uint8Array(await encoded.arrayBuffer());

  let sent = 0;
  const upload = new ReadableStream<Uint8Array>({
    pull(controller) {
      output.progress('Uploading', 'byte', sent, bytes.length);
      if (sent === bytes.length) return controller.close();
      const chunk = bytes.slice(sent, sent + CHUNK_BYTES);
      sent += chunk.length;
      controller.enqueue(chunk);
    },
  });
  return { upload, headers: { 'Content-Type': type, 'Content-Length': String(bytes.length) } };
}
