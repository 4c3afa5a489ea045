import { quote } from '../core/refusal.ts';
import type { Sql } from '../platform/db.ts';
import { listAccountsWithHashes, type StoredAccount } from '../taxii/accounts/accounts.ts';
import { ceilingFor, may, mayKnowOf } from '../taxii/v2/access.ts';
import { type Collection, listAllCollections } from '../taxii/v2/collections.ts';
import type { Caller } from '../tracker/operations/caller.ts';
import { found } from '../tracker/operations/resources.ts';
import { passwordFingerprint, type VerifiedAccess } from './access.ts';
import type { Link } from './schemas.ts';

type LinkRow = Omit<Link, 'status' | 'problem'> & { account_id: number; account_seal: string };

const CAUSES: Record<Exclude<Link['status'], 'working'>, string> = {
  collection_deleted: 'the collection was deleted',
  account_deleted: 'its TAXII account was deleted',
  account_suspended: 'its TAXII account is suspended',
  password_changed: "its TAXII account's password was changed",
  right_revoked: 'its TAXII account may no longer read the collection',
};

function statusOf(
  row: LinkRow,
  account: StoredAccount | undefined,
  collection: Collection | undefined,
): Link['status'] {
  if (!collection) return 'collection_deleted';
  if (!account) return 'account_deleted';
  if (passwordFingerprint(account.password_hash) !== row.account_seal) return 'password_changed';
  if (!mayKnowOf(account, collection)) return 'collection_deleted';
  if (account.suspended) return 'account_suspended';
  return may(account, 'read', collection) ? 'working' : 'right_revoked';
}

/** `ceiling` is the highest TLP level that its account may see. */
type CheckedLink = Link & { ceiling?: number | undefined };

/** Each link with its current status, from the account's current password and rights. */
export async function checkLinks(sql: Sql, orgId: number): Promise<CheckedLink[]> {
  const rows = await sql<LinkRow[]>`
    select id, collection, title, account_id, username, account_seal, created_by, created_at
    from tracker_intel_links where org_id = ${orgId} order by id`;
  if (rows.length === 0) return [];
  const [accounts, collections] = await Promise.all([listAccountsWithHashes(sql), listAllCollections(sql)]);
  return rows.map((row) => {
    const { account_id, account_seal, ...link } = row;
    const collection = collections.find(({ id }) => id === row.collection);
    // A new account can reuse a deleted one's id. If it has the same name too, its fingerprint still differs.
    const account = accounts.find(({ id, username }) => id === account_id && username === row.username);
    const status = statusOf(row, account, collection);
    if (status === 'working' && collection)
      return {
        ...link,
        title: collection.title ?? link.title,
        status,
        problem: null,
        ceiling: ceilingFor(account, collection),
      };
    return {
      ...link,
      status,
      problem: `The link to ${quote(link.title)} no longer works: ${CAUSES[status as keyof typeof CAUSES]}`,
    };
  });
}

export async function listLinks(sql: Sql, orgId: number): Promise<Link[]> {
  return (await checkLinks(sql, orgId)).map(({ ceiling, ...link }) => link);
}

export async function saveLink(
  sql: Sql,
  caller: Caller,
  { account, fingerprint, collection }: VerifiedAccess,
): Promise<Link> {
  const [{ id }] = await sql<[{ id: number }]>`
    insert into tracker_intel_links (org_id, collection, title, account_id, username, account_seal, created_by)
    values (${caller.org.id}, ${collection.id}, ${collection.title ?? collection.id}, ${account.id},
      ${account.username}, ${fingerprint}, ${caller.user.username})
    on conflict (org_id, collection) do update set title = excluded.title, account_id = excluded.account_id,
      username = excluded.username, account_seal = excluded.account_seal, created_by = excluded.created_by,
      created_at = now()
    returning id`;
  const links = await listLinks(sql, caller.org.id);
  return found(
    links.filter((link) => link.id === id),
    'link',
    id,
  );
}

export async function deleteLink(sql: Sql, id: number): Promise<void> {
  await sql`delete from tracker_intel_links where id = ${id}`;
}
