import { z } from 'zod';
import type { Db } from '../../platform/db.ts';
import { type FileStore, OWNER_KEY } from '../../platform/file-store.ts';

// A stored format: later releases must read it.
const markSchema = z.object({
  /** From `parapet_identity`. A dump copies it, so one of the next two tells the copy from the original. */
  id: z.string(),
  /** A replica has the same. `cluster` is null where the role may not read it. */
  postgres: z.object({ cluster: z.string().nullable(), database: z.string(), schema: z.string() }).optional(),
  /** Where an embedded database is, if the store is not copied along with it. */
  folder: z.string().optional(),
  /** For people only. */
  name: z.string(),
  claimed_at: z.string(),
});

/** What a file store records of the database that it belongs to. */
export type Mark = z.infer<typeof markSchema>;

/** A store that cannot be read throws, and is never taken for one without a mark. */
export async function readMark(files: FileStore): Promise<Mark | 'damaged' | undefined> {
  const content = await files.get(OWNER_KEY);
  if (!content) return undefined;
  const text = await new Response(content).text();
  try {
    return markSchema.parse(JSON.parse(text));
  } catch {
    return 'damaged';
  }
}

export async function storedId(db: Db): Promise<string | undefined> {
  const [table] = await db`select 1 where to_regclass('parapet_identity') is not null`;
  const [row] = table ? await db<{ id: string }[]>`select id from parapet_identity` : [];
  return row?.id;
}

export async function postgresIdentity(db: Db): Promise<NonNullable<Mark['postgres']>> {
  const [{ database, schema, may_ask }] = await db<[{ database: string; schema: string; may_ask: boolean }]>`
    select oid::text as database, current_schema()::text as schema,
      coalesce(has_function_privilege(to_regproc('pg_control_system')::oid, 'execute'), false) as may_ask
    from pg_database where datname = current_database()`;
  const [system] = may_ask
    ? await db<{ cluster: string }[]>`select system_identifier::text as cluster from pg_control_system()`
    : [];
  return { cluster: system?.cluster ?? null, database, schema };
}

/** What a database is to the one that a mark names. Without `folder`, an embedded one goes by its id alone. */
export async function kinshipOf(db: Db, mark: Mark, folder?: string): Promise<'owner' | 'copy' | 'stranger'> {
  if (mark.id !== (await storedId(db))) return 'stranger';
  if (folder && mark.folder && folder !== mark.folder) return 'copy';
  if (!mark.postgres) return 'owner';
  const [theirs, ours] = [mark.postgres, await postgresIdentity(db)];
  const sameCluster = !theirs.cluster || !ours.cluster || theirs.cluster === ours.cluster;
  return sameCluster && theirs.database === ours.database && theirs.schema === ours.schema ? 'owner' : 'copy';
}
