import { quote } from '../../core/refusal.ts';
import { changeSchema } from '../../db/schema-change.ts';
import type { Db } from '../../platform/db.ts';
import { type FileStore, OWNER_KEY } from '../../platform/file-store.ts';
import { kinshipOf, type Mark, postgresIdentity, readMark, storedId } from './store-mark.ts';

const SAMPLE_KEYS = 5;

export interface StoreUser {
  db: Db;
  files: FileStore;
  /** Set for the embedded database. `folder` is where it is, unless the store is in the same data directory. */
  embedded?: { folder: string | undefined } | undefined;
}

/** The file store is another database's. */
export class ForeignStoreError extends Error {
  override readonly name = 'ForeignStoreError';
}

async function requireOwner({ db, embedded }: StoreUser, mark: Mark | 'damaged'): Promise<void> {
  if (mark === 'damaged')
    throw new ForeignStoreError(`the file store's record of its database, ${OWNER_KEY}, is damaged`);
  const kinship = await kinshipOf(db, mark, embedded?.folder);
  if (kinship === 'owner') return;
  const kind = kinship === 'copy' ? ', of which this one is a copy' : '';
  const name = mark.postgres || mark.folder ? quote(mark.name) : 'an embedded one';
  throw new ForeignStoreError(`the file store belongs to another database (${name})${kind}`);
}

/** Refuses a store that another database has claimed. Changes nothing. */
export async function refuseForeignStore(user: StoreUser): Promise<void> {
  const mark = await readMark(user.files);
  if (mark) await requireOwner(user, mark);
}

/** Whether the store has one of a few files from each table. */
async function holdsOurFiles({ db, files }: StoreUser): Promise<boolean> {
  const columns = await db<{ owner: string; name: string }[]>`
    select relname as owner, attname as name from pg_attribute join pg_class c on c.oid = attrelid
    where relkind = 'r' and pg_table_is_visible(c.oid) and relname like 'tracker\\_%'
      and (attname = 'file_key' or (relname = 'tracker_loose_files' and attname = 'key'))`;
  for (const { owner, name } of columns) {
    const rows = await db<{ key: string }[]>`
      select ${db(name)} as key from ${db(owner)} where ${db(name)} is not null order by 1 limit ${SAMPLE_KEYS}`;
    for (const { key } of rows) {
      const content = await files.get(key);
      await content?.cancel();
      if (content) return true;
    }
  }
  return false;
}

/** Whether the store has files, but none of a sample of this database's. */
export async function holdsOnlyOthersFiles(user: StoreUser): Promise<boolean> {
  return Boolean(await user.files.holdsFiles?.()) && !(await holdsOurFiles(user));
}

/** Made outside the migrations and left out of backups, because a restore claims the store before either. */
function ensureId(db: Db): Promise<string> {
  return changeSchema(db, async (sql) => {
    await sql`create table if not exists parapet_identity (id text primary key)`;
    await sql`
      insert into parapet_identity select ${crypto.randomUUID()}::text
      where not exists (select from parapet_identity)`;
    const [{ id }] = await sql<[{ id: string }]>`select id from parapet_identity`;
    return id;
  });
}

async function newMark({ db, embedded }: StoreUser): Promise<ReadableStream<Uint8Array>> {
  const [{ name }] = await db<[{ name: string }]>`select current_database()::text as name`;
  const mark: Mark = {
    id: (await storedId(db)) ?? (await ensureId(db)),
    ...(embedded
      ? { folder: embedded.folder, name: embedded.folder ?? 'embedded' }
      : { postgres: await postgresIdentity(db), name }),
    claimed_at: new Date().toISOString(),
  };
  return new Blob([`${JSON.stringify(mark, null, 2)}\n`]).stream();
}

/** Records the database in a store that has no owner yet. Throws `ForeignStoreError` if it is another's. */
export async function claimFileStore(user: StoreUser): Promise<void> {
  const { files } = user;
  let mark = await readMark(files);
  if (mark) {
    await requireOwner(user, mark);
    // The files have been moved out of the data directory, so a copy of that would now share them.
    if (user.embedded?.folder && mark !== 'damaged' && !mark.folder)
      await files.put(OWNER_KEY, await newMark(user));
    return;
  }
  if (!(await holdsOnlyOthersFiles(user))) {
    const content = await newMark(user);
    await (files.putIfAbsent ? files.putIfAbsent(OWNER_KEY, content) : files.put(OWNER_KEY, content));
    mark = await readMark(files);
    if (!mark) throw new Error('the file store did not give back what it was given');
  }
  // Another server may have claimed it meanwhile, and stored those files.
  mark ??= await readMark(files);
  if (!mark) throw new ForeignStoreError('the file store holds files that this database does not know');
  await requireOwner(user, mark);
}

/** Makes the store this database's, whoever had it. The former owner's servers delete nothing from then on. */
export async function takeOverFileStore(user: StoreUser): Promise<void> {
  const { db, files, embedded } = user;
  const mark = await readMark(files);
  const kinship = mark && mark !== 'damaged' && (await kinshipOf(db, mark, embedded?.folder));
  if (kinship === 'owner') return;
  if (kinship === 'copy') await db`update parapet_identity set id = ${crypto.randomUUID()}`;
  await files.put(OWNER_KEY, await newMark(user));
}
