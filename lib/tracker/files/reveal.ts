import { Refusal, tooLarge } from '../../core/refusal.ts';
import type { Sql } from '../../platform/db.ts';
import type { Call } from '../operations/definition.ts';
import { contentOf } from './download.ts';
import type { Revealed } from './schemas.ts';
import { listContents, type Tree } from './service.ts';

const MAX_REVEALED_ENTRIES = 5000;
const MAX_REVEALED_BYTES = 1024 ** 3;

/** Contents are stored under opaque keys, so what the host opens is a copy. */
export async function revealFolder(
  sql: Sql,
  { settings, files, folderOpener }: Call['host'],
  tree: Tree,
  folder: string,
): Promise<Revealed> {
  if (!folderOpener) throw new Refusal('conflict', 'This host cannot open folders');
  if (!settings.local_open)
    throw new Refusal(
      'forbidden',
      'Opening folders on the server is off; the setting local_open turns it on',
    );

  const entries = await listContents(sql, tree, folder, MAX_REVEALED_ENTRIES + 1);
  if (entries.length > MAX_REVEALED_ENTRIES)
    throw new Refusal('too_large', `The folder holds more than ${MAX_REVEALED_ENTRIES} files and folders`);
  if (entries.reduce((sum, { size }) => sum + size, 0) > MAX_REVEALED_BYTES)
    throw tooLarge('The folder', { bytes: MAX_REVEALED_BYTES });

  await folderOpener.show(
    entries.map(({ path, key }) => ({
      path: folder === '' ? path : path.slice(folder.length + 1),
      content: key ? () => contentOf(files, { key, name: path }) : undefined,
    })),
  );
  return { path: folder, files: entries.filter(({ key }) => key).length };
}
