// A caller who lost the reply to a creation sends it again with the same key, and gets the first reply.
import { Refusal } from '../../core/refusal.ts';
import { digest, keyedDigest } from '../../core/secrets.ts';
import type { Sql } from '../../platform/db.ts';
import type { Call, Operation } from '../operations/definition.ts';

const KEPT_HOURS = 24;

export interface Attempt {
  digest: string;
  requestDigest: string;
}

interface StoredReply {
  status: number;
  headers: [string, string][];
  body: string;
}

export function takesIdempotencyKey({ status, role, secretReply }: Operation): boolean {
  return status === 201 && role !== 'public' && !secretReply;
}

export function attemptOf(
  operation: Operation,
  { caller, request, params, query, body }: Call,
): Attempt | undefined {
  const key = request.headers.get('Idempotency-Key');
  if (key === null || !caller || !takesIdempotencyKey(operation)) return undefined;
  if (!/^[!-~]{1,255}$/.test(key))
    throw new Refusal('invalid', 'Idempotency-Key must be 1 to 255 ASCII characters, without spaces');
  return {
    digest: digest(
      JSON.stringify([caller.org.id, caller.user.id, caller.key?.id, operation.route, params, key]),
    ),
    // Keyed, because the body may hold a password.
    requestDigest: keyedDigest(key, JSON.stringify([query, body])),
  };
}

function toResponse(reply: StoredReply): Response {
  return new Response(reply.body, reply);
}

/** Call it under the change's lock, so that a repeat waits for the first request to end. */
export async function findReply(sql: Sql, attempt: Attempt): Promise<Response | undefined> {
  const [row] = await sql<{ request_digest: string; reply: string }[]>`
    select request_digest, reply from tracker_idempotency_keys where digest = ${attempt.digest}`;
  if (row && row.request_digest !== attempt.requestDigest)
    throw new Refusal(
      'unprocessable',
      'This Idempotency-Key was already used for a request with other content',
    );
  return row && toResponse(JSON.parse(row.reply));
}

/** The reply is tied to its engagement, so that destroying that removes it too. */
export async function keepReply(
  sql: Sql,
  attempt: Attempt,
  { orgId, pentestId }: { orgId: number; pentestId: number | undefined },
  response: Response,
): Promise<Response> {
  const reply = { status: response.status, headers: [...response.headers], body: await response.text() };
  await sql`
    insert into tracker_idempotency_keys (digest, org_id, pentest_id, request_digest, reply)
    values (${attempt.digest}, ${orgId}, ${pentestId ?? null}, ${attempt.requestDigest}, ${JSON.stringify(reply)})`;
  return toResponse(reply);
}

export async function forgetOldReplies(sql: Sql): Promise<void> {
  await sql`delete from tracker_idempotency_keys where created_at < now() - ${KEPT_HOURS} * interval '1 hour'`;
}
