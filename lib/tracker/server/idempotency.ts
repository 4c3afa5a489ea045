// A caller who lost the reply to a change sends it again with the same key, and gets the first reply.
import { Refusal } from '../../core/refusal.ts';
import { digest, keyedDigest } from '../../core/secrets.ts';
import type { Sql } from '../../platform/db.ts';
import type { Caller } from '../operations/caller.ts';
import type { Operation } from '../operations/definition.ts';
import { notFound } from '../operations/resources.ts';
import { seesPentest } from '../operations/visibility.ts';
import { FIRST_ID_HEADER, FIRST_STATUS_HEADER } from '../vocabularies.ts';

const KEPT_HOURS = 24;

export interface Attempt {
  caller: Caller;
  digest: string;
  /** Reads the query and body, if that has not happened yet. */
  requestDigest(): Promise<string>;
  secretReply: boolean;
}

interface StoredReply {
  status: number;
  headers: [string, string][];
  body: string;
}

/**
 * A key belongs to a member of one organization, which signing in, out and switching all change. A second
 * factor's secrets and codes must not be stored.
 */
export function takesIdempotencyKey({ route, role, onlyReads }: Operation): boolean {
  return role !== 'public' && !onlyReads && !/^GET | \/(session|account\/second-factor)\b/.test(route);
}

export function attemptOf(
  operation: Operation,
  caller: Caller | undefined,
  request: Request,
  readInput: () => Promise<unknown>,
): Attempt | undefined {
  const key = request.headers.get('Idempotency-Key');
  if (key === null || !caller || !takesIdempotencyKey(operation)) return undefined;
  if (!/^[!-~]{1,255}$/.test(key))
    throw new Refusal('invalid', 'Idempotency-Key must be 1 to 255 ASCII characters, without spaces');
  const { pathname } = new URL(request.url);
  return {
    caller,
    digest: digest(
      JSON.stringify([caller.org.id, caller.user.id, caller.key?.id, request.method, pathname, key]),
    ),
    // Keyed, because the body may hold a password.
    requestDigest: async () => keyedDigest(key, JSON.stringify(await readInput())),
    secretReply: operation.secretReply === true,
  };
}

function toResponse(reply: StoredReply): Response {
  return new Response(reply.body || null, reply);
}

function idIn({ body }: StoredReply): number | undefined {
  return body ? JSON.parse(body).id : undefined;
}

/** Tells the caller what the first request did, so that they can change that record. */
function refusalAfter(first: StoredReply, message: string): Refusal {
  const id = idIn(first);
  return new Refusal('unprocessable', message, {
    [FIRST_STATUS_HEADER]: String(first.status),
    ...(id && { [FIRST_ID_HEADER]: String(id) }),
  });
}

/** Call it under the change's lock, so that a repeat waits for the first request to end. */
export async function findReply(sql: Sql, attempt: Attempt): Promise<Response | undefined> {
  const [row] = await sql<{ request_digest: string; reply: string; pentest_id: number | null }[]>`
    select request_digest, reply, pentest_id from tracker_idempotency_keys where digest = ${attempt.digest}`;
  if (!row) return undefined;
  const first: StoredReply = JSON.parse(row.reply);
  // The caller may have lost sight of the engagement since.
  if (first.body && row.pentest_id !== null && !(await seesPentest(sql, attempt.caller, row.pentest_id)))
    throw notFound('pentest', row.pentest_id);
  if (attempt.secretReply)
    throw refusalAfter(
      first,
      `This Idempotency-Key already issued the key or invitation with id ${idIn(first)}, whose secret is not stored. Revoke it, and issue another with a new Idempotency-Key`,
    );
  if (row.request_digest !== (await attempt.requestDigest()))
    throw refusalAfter(first, 'This Idempotency-Key was already used for a request with other content');
  return toResponse(first);
}

/** The first request may be the very reason for a repeat's refusal: it deleted the row, or archived its engagement. */
export async function replyInsteadOf(
  error: unknown,
  sql: Sql,
  attempt: Attempt | undefined,
): Promise<Response> {
  const mayBeRepeat = attempt && error instanceof Refusal && error.code !== 'unauthenticated';
  const earlier = mayBeRepeat && (await findReply(sql, attempt));
  if (!earlier) throw error;
  return earlier;
}

interface Owners {
  orgId: number;
  pentestId: number | undefined;
  /** At the far end of an edge. */
  otherPentestId: number | undefined;
}

/** The reply is tied to its engagements, so that destroying one removes it too. */
export async function keepReply(
  sql: Sql,
  attempt: Attempt,
  { orgId, pentestId, otherPentestId }: Owners,
  response: Response,
): Promise<Response> {
  const whole = { status: response.status, headers: [...response.headers], body: await response.text() };
  const reply = attempt.secretReply ? { ...whole, body: JSON.stringify({ id: idIn(whole) }) } : whole;
  // Both ids are selected, because the change may have been to delete either.
  await sql`
    insert into tracker_idempotency_keys (digest, org_id, pentest_id, other_pentest_id, request_digest, reply)
    select ${attempt.digest}, id, (select id from tracker_pentests where id = ${pentestId ?? null}),
      ${otherPentestId ?? null}, ${await attempt.requestDigest()}, ${JSON.stringify(reply)}
    from tracker_orgs where id = ${orgId}`;
  return toResponse(whole);
}

export async function forgetOldReplies(sql: Sql): Promise<void> {
  await sql`delete from tracker_idempotency_keys where created_at < now() - ${KEPT_HOURS} * interval '1 hour'`;
}
