import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { createYielder } from '../../../core/time-slices.ts';
import { addToHash } from '../../imports/originals.ts';
import type { Preparation } from '../../operations/definition.ts';
import type { IssuedFile } from './schemas.ts';

export interface MadeFile {
  format: IssuedFile['format'];
  /** As a download has it, without the version. */
  name: string;
  contentType: string;
  content: { stream(): ReadableStream<Uint8Array> };
}

export interface StagedFile extends IssuedFile {
  content_type: string;
  file_key: string;
}

async function measure(content: MadeFile['content']): Promise<Pick<IssuedFile, 'size' | 'sha256'>> {
  const pause = createYielder();
  let size = 0;
  const hash = sha256.create();
  const reader = content.stream().getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    await addToHash(hash, next.value);
    size += next.value.length;
    await pause();
  }
  return { size, sha256: bytesToHex(hash.digest()) };
}

export async function stageFiles(
  files: MadeFile[],
  version: string,
  stageFile: Preparation['stageFile'],
): Promise<StagedFile[]> {
  const ending = version.replace(/[^\p{L}\p{N}.]+/gu, '-');
  const staged: StagedFile[] = [];
  for (const { format, name, contentType, content } of files) {
    staged.push({
      format,
      name: `${name.slice(0, name.lastIndexOf('.'))}-${ending}.${format}`,
      ...(await measure(content)),
      content_type: contentType,
      file_key: await stageFile(content),
    });
  }
  return staged;
}
