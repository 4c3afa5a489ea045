import { Refusal } from '../../core/refusal.ts';
import type { Sql } from '../../platform/db.ts';
import type { Call } from '../operations/definition.ts';
import { contentOf } from './download.ts';
import type { Revealed } from './schemas.ts';
import { listContents, type Tree } from './service.ts';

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

  const entries = await listContents(sql, tree, folder);
  await folderOpener.show(
    entries.map(({ path, key }) => ({
      path,
      content: key ? () => contentOf(files, { key, name: path }) : undefined,
    })),
  );
  return { path: folder, files: entries.filter(({ key }) => key).length };
}
