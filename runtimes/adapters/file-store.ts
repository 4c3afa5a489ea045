import { join } from 'node:path';
import { usesS3 } from '../../lib/config/s3.ts';
import type { Settings } from '../../lib/config/settings.ts';
import type { FileStore } from '../../lib/platform/file-store.ts';
import { createS3FileStore } from '../../lib/s3/file-store.ts';
import { DiskFiles } from './disk-files.ts';
import { readCredentials } from './s3-credentials.ts';

/** The bucket that the settings name, or else the data directory. Touches neither yet. */
export function openFileStore(settings: Settings): FileStore {
  if (!usesS3(settings)) return new DiskFiles(join(settings.data_dir, 'files'));
  const { credentials_file, profile, ...s3 } = settings.s3;
  if (!credentials_file) return createS3FileStore(s3);
  if (s3.access_key_id ?? s3.secret_access_key ?? s3.session_token)
    throw new Error('set either s3.credentials_file or s3.access_key_id with its secret and token, not both');
  return createS3FileStore(s3, () => readCredentials(credentials_file, profile));
}

export function storeName(settings: Settings): string {
  const { bucket, prefix } = settings.s3;
  if (!usesS3(settings)) return join(settings.data_dir, 'files');
  return `the bucket ${bucket}${prefix ? ` under ${prefix}` : ''}`;
}
