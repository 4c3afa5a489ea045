import { quote, Refusal } from '../../core/refusal.ts';
import { preferIndexes } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { getPentest } from '../engagements/service.ts';
import { actingIn } from '../identity/authenticate.ts';
import type { Caller } from '../operations/caller.ts';
import type { Operation } from '../operations/definition.ts';
import { actingWithin, engagementRolesOf, requireRole } from '../operations/engagement-role.ts';
import type { Pentest } from '../operations/pentest.ts';
import { requireChangeable } from '../operations/pentest.ts';
import {
  engagementResources,
  notFound,
  type Reference,
  type Resource,
  type ResourceTable,
  resources,
} from '../operations/resources.ts';
import { atLeast } from '../operations/roles.ts';
import {
  isVisibleKey,
  requireFullAccess,
  seesPentest,
  visibleMembers,
  visiblePentests,
} from '../operations/visibility.ts';
import { ORG_HEADER } from '../vocabularies.ts';

/** What the path of a request leads to. */
export interface Access {
  /** For a path under `/orgs/{org_id}`, the caller as a member of that organization. */
  member: Caller;
  /** The same with their role in the engagements that the request touches. */
  caller: Caller;
  pentest: Pentest | undefined;
  path: Reference[];
  /** The path may also name soft-deleted rows. */
  deletedToo: boolean;
}

function ownedRows(
  sql: Sql,
  { caller, path, deletedToo }: Access,
  resource: Resource,
  ids: number[],
): Fragment {
  const { table, parent, present }: ResourceTable = resources[resource];
  const chosen = sql`from ${sql(table)} where id = any(${ids}::bigint[])`;
  if (resource === 'org') {
    const own = caller.key
      ? sql`= ${caller.org.id}`
      : sql`in (select org_id from tracker_members where user_id = ${caller.user.id})`;
    return sql`select id, null as pentest_id ${chosen} and id ${own}`;
  }
  if (resource === 'user') {
    return sql`
      select user_id as id, null as pentest_id from ${sql(table)}
      where user_id = any(${ids}::bigint[]) and org_id = ${caller.org.id}
        and user_id in ${visibleMembers(sql, caller)}`;
  }
  if (resource === 'key')
    return sql`select id, null as pentest_id ${chosen} and org_id = ${caller.org.id} and ${isVisibleKey(sql, caller)}`;
  if (resource === 'pentest')
    return sql`select id, id as pentest_id ${chosen} and id in ${visiblePentests(sql, caller)}`;
  if (!(resource in engagementResources))
    return sql`select id, null as pentest_id ${chosen} and org_id = ${caller.org.id}`;

  const parentId = path.find((reference) => reference.resource === parent)?.id;
  return sql`
    select id, pentest_id ${chosen} and pentest_id in ${visiblePentests(sql, caller)}
    ${present && !deletedToo ? sql`and ${present(sql)}` : sql``}
    ${parentId === undefined ? sql`` : sql`and ${sql(`${parent}_id`)} = ${parentId}`}`;
}

/**
 * Refuses unless the caller may see every referenced row, and returns the rows' engagements. If the path
 * leads to an engagement, every row except another engagement must belong to it.
 */
async function checkReferences(sql: Sql, access: Access, references: Reference[]): Promise<number[]> {
  const { pentest } = access;
  const pentestIds = new Set<number>();
  for (const resource of new Set(references.map((reference) => reference.resource))) {
    const ids = [
      ...new Set(
        references.filter((reference) => reference.resource === resource).map((reference) => reference.id),
      ),
    ];
    const rows = await sql<{ id: number; pentest_id: number | null }[]>`
      ${ownedRows(sql, access, resource, ids)}`;
    const owners = new Map(rows.map((row) => [row.id, row.pentest_id]));
    for (const id of ids) {
      const owner = owners.get(id);
      if (owner === undefined) throw notFound(resource, id);
      if (owner === null || resource === 'pentest') continue;
      if (pentest && owner !== pentest.id) throw notFound(resource, id);
      pentestIds.add(owner);
    }
  }
  return [...pentestIds];
}

/** A browser's windows share one session, and one of them may have switched it to another organization. */
export function requireNamedOrg({ org }: Caller, request: Request): void {
  const named = request.headers.get(ORG_HEADER);
  if (named === null || named === String(org.id)) return;
  throw new Refusal(
    'conflict',
    `This was meant for another organization, but you are now working in ${quote(org.name)}. Nothing was changed`,
    { [ORG_HEADER]: String(org.id) },
  );
}

/** Whether a key for one engagement may call it. */
export function allowsAgents({ agents, role, route }: Operation): boolean {
  const outermost = /\{(\w+)_id\}/.exec(route)?.[1] ?? '';
  return agents ?? (role === 'public' || outermost in engagementResources);
}

/** The caller in these engagements, if their role and access let them call the operation. */
async function authorize(
  sql: Sql,
  { member, pentest }: Access,
  operation: Operation,
  within: number[],
): Promise<Caller> {
  const caller = await actingWithin(sql, member, within);
  requireRole(caller, operation.role);
  // A clash of codes would tell of other clients.
  const shared = operation.creates === 'pentest' && !pentest ? 'create an engagement' : operation.shared;
  if (shared) {
    requireRole(member, operation.role);
    await requireFullAccess(sql, member, shared);
  }
  return caller;
}

/** Whether its query or body, and not its path, says which engagements it touches. */
function spansEngagements({ pentest }: Access, { agents }: Operation): boolean {
  return !pentest && agents === true;
}

/** Before the input is read, such an operation only needs its role in some engagement. */
async function requireRoleSomewhere(sql: Sql, member: Caller, { role }: Operation): Promise<void> {
  if (role === 'public' || atLeast(member.role, role)) return;
  const elsewhere = [...(await engagementRolesOf(sql, member)).values()];
  if (!elsewhere.some((each) => atLeast(each, role))) requireRole(member, role);
}

async function admitPinnedKey(sql: Sql, access: Access, operation: Operation, pinned: number): Promise<void> {
  if (!allowsAgents(operation)) throw new Refusal('forbidden', 'A key for one engagement cannot do this');
  if (!access.pentest && !(await seesPentest(sql, access.member, pinned)))
    throw new Refusal('forbidden', "This key's issuer no longer has access to its engagement");
}

/** Decides on a request from its caller and path alone, before its body is read. */
export async function admit(
  sql: Sql,
  signedIn: Caller,
  operation: Operation,
  path: Reference[],
): Promise<Access> {
  const access: Access = {
    member: signedIn,
    caller: signedIn,
    pentest: undefined,
    path,
    deletedToo: operation.whenDeleted === true,
  };
  const [first, ...rest] = path;
  if (first) {
    const [owner] = await checkReferences(sql, access, [first]);
    const pentestId = first.resource === 'pentest' ? first.id : owner;
    if (pentestId !== undefined) access.pentest = await getPentest(sql, pentestId);
    if (first.resource === 'org') access.member = await actingIn(sql, signedIn, first.id);
    access.caller = access.member;
    await checkReferences(sql, access, rest);
  }

  const { member, pentest } = access;
  if (member.key?.pentestId) await admitPinnedKey(sql, access, operation, member.key.pentestId);
  if (spansEngagements(access, operation)) await requireRoleSomewhere(sql, member, operation);
  else access.caller = await authorize(sql, access, operation, pentest ? [pentest.id] : []);
  return access;
}

/** Checks the ids in a query or body, and returns every engagement that the request touches. */
export async function admitInput(
  sql: Sql,
  access: Access,
  operation: Operation,
  references: Reference[],
): Promise<number[]> {
  const touched = await checkReferences(sql, access, references);
  if (spansEngagements(access, operation)) await authorize(sql, access, operation, touched);
  return access.pentest ? [access.pentest.id] : touched;
}

/**
 * Starts a change: locks what it touches, and checks its ids and the role again. Changes to one engagement
 * therefore run one at a time, so a service may read, decide and write without a race.
 */
export async function lockForChange(
  sql: Sql,
  access: Access,
  operation: Operation,
  references: Reference[],
  touched: number[],
): Promise<Access> {
  await preferIndexes(sql);
  if (touched.length === 0) {
    const { id } = access.caller.org;
    await sql`select from tracker_orgs where id = ${id} for no key update`;
    await checkReferences(sql, access, [{ resource: 'org', id }]);
  }
  const held = await sql<Pick<Pentest, 'code' | 'status'>[]>`
    select code, status from tracker_pentests where id = any(${touched}::bigint[]) order by id for no key update`;
  await checkReferences(sql, access, [...access.path, ...references]);
  const caller = await authorize(sql, access, operation, touched);
  if (!operation.whenArchived) for (const pentest of held) requireChangeable(pentest, access.caller);
  return { ...access, caller, pentest: access.pentest && (await getPentest(sql, access.pentest.id)) };
}
