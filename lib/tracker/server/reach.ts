// Which unfinished changes a request waits for on the embedded database. A route that is not named here waits
// for those of its engagement or, outside one, for all of its organization's.
import { Refusal } from '../../core/refusal.ts';
import { type Area, reaching, type Splitting } from '../../db/pieces.ts';
import type { Db } from '../../platform/db.ts';
import { commonArea, engagementAreas, orgArea, rosterArea, splitting } from '../engagements/pieces.ts';
import type { Caller } from '../operations/caller.ts';
import type { Call, Operation } from '../operations/definition.ts';
import type { Reference } from '../operations/resources.ts';

const LARGE_BODY_BYTES = 1024 * 1024;

const OWN_ACCOUNT = /^\w+ \/(session|account)\b|^POST \/orgs$/;
const COMMON =
  /^\w+ \/(api-keys|library|org\/(intel-links|rt-instructions)|orgs\/\{org_id\}\/invitations)\b|^PATCH \/orgs\/\{org_id\}$/;
const ROSTER = /^POST \/pentests(\/import)?$|^\w+ \/orgs\/\{org_id\}\/members\b/;
const DELETES_ENDED_TASKS =
  /^DELETE \/(orgs\/\{org_id\}|pentests\/\{pentest_id\}(\/imports\/\{import_id\})?)$/;

function pentestsIn(references: Reference[]): number[] {
  return references.filter(({ resource }) => resource === 'pentest').map(({ id }) => id);
}

/**
 * Runs a check of ids, which cannot know their engagement beforehand. A row that it misses may be one that an
 * unfinished change has deleted, so only then does it wait, and look again.
 */
export function checkingIds<Result>(
  db: Db,
  { org }: Caller,
  inPath: Reference[],
  check: (db: Db) => Promise<Result>,
): Promise<Result> {
  const atOnce = reaching(db, [commonArea(org.id)]);
  return check(atOnce).catch((error) => {
    if (atOnce === db || !(error instanceof Refusal) || error.code !== 'not_found') throw error;
    const named = pentestsIn(inPath);
    return check(reaching(db, named.length > 0 ? engagementAreas(org.id, named) : [orgArea(org.id)]));
  });
}

/** The pool for a request's reads. */
export function poolForReads(db: Db, { caller, pentest, query }: Call, inInput: Reference[]): Db {
  if (!caller) return db;
  const own = pentest as { id: number } | undefined;
  const only = own?.id ?? (query as { pentest_id?: number }).pentest_id ?? caller.key?.pentestId;
  const { id } = caller.org;
  return reaching(db, only ? engagementAreas(id, [only, ...pentestsIn(inInput)]) : [orgArea(id)]);
}

function areasOf({ route, creates }: Operation, { body }: Call, orgId: number, touched: number[]): Area[] {
  if (touched.length > 0) {
    const takesCode = creates === 'pentest' || (body as { code?: string } | undefined)?.code !== undefined;
    return [...engagementAreas(orgId, touched), ...(takesCode ? [rosterArea(orgId)] : [])];
  }
  if (OWN_ACCOUNT.test(route)) return [];
  if (COMMON.test(route)) return [commonArea(orgId)];
  return [ROSTER.test(route) ? rosterArea(orgId) : orgArea(orgId)];
}

/** The pool for a request's transaction, and how that may be split if it can be long. */
export function planChange(
  db: Db,
  operation: Operation,
  call: Call,
  touched: number[],
): { pool: Db; splitting?: Splitting } {
  // Only sign-ins are public.
  if (!call.caller) return { pool: reaching(db, []) };
  const orgId = call.caller.org.id;
  const areas = areasOf(operation, call, orgId, touched);
  const pool = reaching(db, areas);
  const creates = operation.creates === 'pentest';
  if (touched.length === 0 && !creates && !areas.includes(orgArea(orgId))) return { pool };
  return {
    pool,
    splitting: splitting({
      orgId,
      pentestIds: touched,
      creates,
      deletes: operation.route.startsWith('DELETE'),
      leavesLiveTasks: creates || DELETES_ENDED_TASKS.test(operation.route),
      isLarge: Number(call.request.headers.get('Content-Length')) > LARGE_BODY_BYTES,
    }),
  };
}
