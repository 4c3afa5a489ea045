import { parseXml } from '../formats/xml/document.ts';
import { childNamed, childrenNamed, textOf, type XmlElement } from '../formats/xml/element.ts';
import { STORED_PATH } from '../platform/file-store.ts';
import type { Bucket } from './bucket.ts';
import { denialIn } from './refusal.ts';

export interface Version {
  id: string;
  isMarker: boolean;
}

function field(parent: XmlElement | undefined, name: string): string {
  const child = childNamed(parent, name);
  return child ? textOf(child) : '';
}

/** Undefined if the store says that there is no such folder. */
async function list(bucket: Bucket, query: Record<string, string>): Promise<XmlElement | undefined> {
  const text = await bucket.ask(query);
  try {
    return text === undefined ? undefined : parseXml(text);
  } catch {
    throw bucket.failure('GET', 'its listing is not XML; check that s3.endpoint is an S3 service');
  }
}

/** The first page of one object's versions and delete markers. */
export async function listVersions(bucket: Bucket, path: string): Promise<Version[]> {
  const key = bucket.prefix + path;
  const page = await list(bucket, { versions: '', prefix: key });
  if (page?.name === 'ListBucketResult') throw bucket.failure('GET', 'it lists objects in place of versions');
  return [...childrenNamed(page, 'Version'), ...childrenNamed(page, 'DeleteMarker')]
    .filter((entry) => field(entry, 'Key') === key)
    .map((entry) => ({ id: field(entry, 'VersionId') || 'null', isMarker: entry.name === 'DeleteMarker' }));
}

/** The objects and folders directly in a folder, by their paths in the store. */
async function* pathsIn(bucket: Bucket, folder: string): AsyncGenerator<string> {
  const query = { 'list-type': '2', delimiter: '/', prefix: bucket.prefix + folder };
  let token = '';
  do {
    const page = await list(bucket, token ? { ...query, 'continuation-token': token } : query);
    const folders = childrenNamed(page, 'CommonPrefixes').map((entry) => field(entry, 'Prefix'));
    const objects = childrenNamed(page, 'Contents').map((entry) => field(entry, 'Key'));
    for (const name of [...folders, ...objects]) yield name.slice(bucket.prefix.length);
    token = field(page, 'NextContinuationToken');
  } while (token);
}

/** Whether any object is named as a stored file is. The bucket may hold other things too. */
export async function holdsFiles(bucket: Bucket): Promise<boolean> {
  try {
    for await (const folder of pathsIn(bucket, '')) {
      if (!/^[\da-f]{2}\/$/.test(folder)) continue;
      for await (const path of pathsIn(bucket, folder)) if (STORED_PATH.test(path)) return true;
    }
  } catch (error) {
    // A key that may not list can still keep files.
    denialIn(error);
  }
  return false;
}
