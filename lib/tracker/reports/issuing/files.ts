import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { addToHash } from '../../imports/originals.ts';
import type { Preparation } from '../../operations/definition.ts';
import type { IssuedFile } from './schemas.ts';

export interface MadeFile {
  format: IssuedFile['format'];
  /** As a download has it, without the version. */
  name: string;
  contentType: string;
  content: Blob;
}

export interface StagedFile extends IssuedFile {
  content_type: string;
  file_key: string;
}

async function hashOf(content: Blob): Promise<string> {
  const hash = sha256.create();
  const reader = content.stream().getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read())
    await addToHash(hash, next.value);
  return bytesToHex(hash.digest());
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
      size: content.size,
      sha256: await hashOf(content),
      content_type: contentType,
      file_key: await stageFile(content),
    });
  }
  return staged;
}
