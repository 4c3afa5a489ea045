import { z } from 'zod';
import { quote, Refusal } from '../../core/refusal.ts';
import { requireRoom } from '../../db/room.ts';
import { transaction } from '../../db/transaction.ts';
import { parseInput } from '../../formats/input/parse.ts';
import { isJsonObject } from '../../formats/json/object.ts';
import { jsonBody } from '../../formats/json/write.ts';
import { MAX_JSON_BYTES, readJson, withLargeBody } from '../../http/body.ts';
import { compress, compressible } from '../../http/compression.ts';
import type { Peer } from '../../http/peer.ts';
import { readingInTurns } from '../../http/read-turns.ts';
import { documents, fileUploads, uploads } from '../../http/work-queues.ts';
import type { Db, Sql } from '../../platform/db.ts';
import { type Names, readNames } from '../audit/names.ts';
import { type Change, recordChange } from '../audit/record.ts';
import { PROPOSE } from '../audit/sentence.ts';
import { FileStage } from '../files/lifecycle.ts';
import { authenticate, confirmCaller } from '../identity/authenticate.ts';
import { type Caller, type Member, requesterOf } from '../operations/caller.ts';
import { type Call, Deferred, type Operation, splitRoute } from '../operations/definition.ts';
import type { TrackerHost } from '../operations/host.ts';
import { requireChangeable } from '../operations/pentest.ts';
import { nameOf, notFound, type Reference, type Resource, referencesIn } from '../operations/resources.ts';
import { requireEnrolment } from '../second-factor/requirement.ts';
import { type Access, admit, admitInput, lockForChange, requireNamedOrg } from './access.ts';
import { type Attempt, attemptOf, findReply, keepReply, replyInsteadOf } from './idempotency.ts';
import { checkingIds, planChange, poolForReads } from './reach.ts';

const NO_PARAMETERS = z.strictObject({});

/** The ids in a path, outermost first. */
function readPath(path: string, values: Record<string, string>): Reference[] {
  return [...path.matchAll(/\{((\w+)_id)\}/g)].map(([, name = '', resource]) => {
    const text = values[name] ?? '';
    if (!/^\d{1,15}$/.test(text)) throw notFound(resource as Resource, quote(text));
    return { resource: resource as Resource, id: Number(text) };
  });
}

/** An empty parameter counts as absent, and a repeated one as a list with commas. */
function readQuery(operation: Operation, request: Request): unknown {
  const given = new Map<string, string>();
  for (const [name, value] of new URL(request.url).searchParams) {
    if (value !== '') given.set(name, given.has(name) ? `${given.get(name)},${value}` : value);
  }
  return parseInput(operation.query ?? NO_PARAMETERS, Object.fromEntries(given), 'parameter');
}

async function readJsonBody(operation: Operation, request: Request): Promise<unknown> {
  if (!operation.body) return undefined;
  const body = await readJson(request, { bytes: operation.maxBodyBytes ?? MAX_JSON_BYTES });
  if (!isJsonObject(body)) throw new Refusal('invalid', 'The request body must be a JSON object');
  return parseInput(operation.body, body, 'field');
}

interface Incoming {
  request: Request;
  peer: Peer;
  pathValues: Record<string, string>;
}

function toResponse({ reply, status }: Operation, result: unknown, headers: Headers): Response {
  if (result instanceof Response) return result;
  if (result instanceof Deferred) return Response.json(result.body, { status: 202 });
  if (!reply) return new Response(null, { status: 204, headers });
  headers.set('Content-Type', 'application/json');
  return compressible(jsonBody(result), { status: status ?? 200, headers });
}

/** Thrown to roll back a dry run, with the reply that it would have given. */
class DryRun extends Error {
  readonly reply: unknown;

  constructor(reply: unknown) {
    super();
    this.reply = reply;
  }
}

function changeOf(
  { route, summary, creates }: Operation,
  call: Call,
  touched: number[],
  reply: unknown,
  names: Names,
): Change {
  const { id, pentest_id } = (reply ?? {}) as { id?: number; pentest_id?: number | null };
  // The only public operations that change anything are sign-ins, whose reply names the member.
  const actor = call.caller ?? (reply as Member);
  // A key for one engagement is not among the rows that a request locks.
  const belongsTo = touched[0] ?? pentest_id ?? names.inPath[0]?.pentestId ?? undefined;
  return {
    // A switch is logged in the organization that is entered, so that no log names another one.
    orgId: (creates === 'org' && id) || ((reply as Partial<Member> | undefined)?.org ?? actor.org).id,
    pentestId: creates === 'pentest' ? id : belongsTo,
    actor,
    address: call.peer.address,
    action: route,
    summary: reply instanceof Deferred ? PROPOSE + summary : summary,
    path: new URL(call.request.url).pathname,
    // An entry belongs to one engagement, so it omits details that would outlive the other's deletion.
    input: touched.length > 1 ? {} : { ...call.query, ...(call.body as object) },
    reply,
    names,
  };
}

interface Admitted {
  operation: Operation;
  call: Call;
  access: Access | undefined;
  /** The ids of the path, and those of the query and body. */
  inPath: Reference[];
  inInput: Reference[];
  /** The engagements that those ids belong to. */
  touched: number[];
  attempt: Attempt | undefined;
  prepared: unknown;
}

/** Runs a change under its lock, with its audit entry and the reply that a repeat will get. */
async function change(sql: Sql, admitted: Admitted): Promise<unknown> {
  const { operation, access, inPath, inInput, touched, attempt, prepared } = admitted;
  const held = access && (await lockForChange(sql, access, operation, inInput, touched));
  if (held) await confirmCaller(sql, held.member, admitted.call.request);
  // A handler may complete its body for the audit entry. A second run and a repeat need it as it was sent.
  const body = operation.body && { ...(admitted.call.body as object) };
  const call = { ...admitted.call, ...held, body } as Call;
  const earlier = attempt && (await findReply(sql, attempt));
  if (earlier) return earlier;

  const deleted = operation.route.startsWith('DELETE') ? await nameOf(sql, inPath.at(-1)) : undefined;
  const names = await readNames(sql, inPath, inInput);
  const reply = await operation.handle({ ...call, sql, prepared });
  if ((call.query as { dry_run?: boolean }).dry_run) throw new DryRun(reply);
  const entry = changeOf(operation, call, touched, reply ?? deleted, names);
  await recordChange(sql, entry);
  if (!attempt) return reply;
  const owners = { ...entry, otherPentestId: touched[1] };
  return keepReply(sql, attempt, owners, toResponse(operation, reply, call.replyHeaders));
}

function commitChange(db: Db, admitted: Admitted): Promise<unknown> {
  const { pool, splitting } = planChange(db, admitted.operation, admitted.call, admitted.touched);
  return transaction(pool, (sql) => change(sql, admitted), splitting).catch((error) => {
    if (error instanceof DryRun) return error.reply;
    throw error;
  });
}

interface Input {
  query: unknown;
  body: unknown;
}

/** A body can be read only once, and a repeat that is refused early still needs it. */
function inputReader(operation: Operation, request: Request): () => Promise<Input> {
  const read = async (): Promise<Input> => ({
    query: readQuery(operation, request),
    body: await readJsonBody(operation, request),
  });
  let input: Promise<Input> | undefined;
  return () => {
    input ??= read();
    return input;
  };
}

interface Authenticated extends Incoming {
  signedIn: Caller | undefined;
  readInput(): Promise<Input>;
  attempt: Attempt | undefined;
}

async function admitAndRun(
  host: TrackerHost,
  operation: Operation,
  { request, peer, pathValues, signedIn, readInput, attempt }: Authenticated,
): Promise<Response> {
  const { db } = host;
  const [method, path] = splitRoute(operation.route);
  const changes = method !== 'GET' && !operation.onlyReads;

  const inPath = readPath(path, pathValues);
  if (signedIn) requireEnrolment(signedIn, operation.route, inPath);
  const access =
    signedIn && (await checkingIds(db, signedIn, inPath, (sql) => admit(sql, signedIn, operation, inPath)));
  // The path may lead into another of the caller's organizations.
  if (access) requireEnrolment(access.caller, operation.route, inPath);
  // Checked again under the lock; this spares the caller an upload that would be refused.
  if (changes && access?.pentest && !operation.whenArchived) requireChangeable(access.pentest, access.caller);
  // Signing in and deleting go on, since they may be the way to make room.
  if (changes && access && method !== 'DELETE') await requireRoom(db);

  const { query, body } = await readInput();
  const inInput = [...referencesIn(operation.query, query), ...referencesIn(operation.body, body)];
  const touched = access
    ? await checkingIds(db, access.member, inPath, (sql) => admitInput(sql, access, operation, inInput))
    : [];

  const params = Object.fromEntries(inPath.map(({ resource, id }) => [`${resource}_id`, id]));
  const replyHeaders = new Headers();
  const call = { ...access, params, query, body, request, peer, host, replyHeaders } as Call;
  const reads = poolForReads(db, call, inInput);
  const stage = new FileStage(host);
  try {
    const prepared = await operation.prepare?.({
      ...call,
      db: reads,
      stageFile: (content) => stage.add(content),
    });
    const read = (): Promise<unknown> =>
      operation.handle({ ...call, sql: readingInTurns(reads, requesterOf(call)), prepared });
    const result = changes
      ? await commitChange(db, { operation, call, access, inPath, inInput, touched, attempt, prepared })
      : await (operation.heavy ? documents.take(host.db, requesterOf(call), read) : read());
    const response = toResponse(operation, result, replyHeaders);
    // Only changes return keys and sessions. They are not compressed, since the size could leak a secret.
    return changes ? response : await compress(host, request, response);
  } finally {
    if (stage.used || method === 'DELETE' || operation.dropsFiles) await stage.discardLoose();
  }
}

/** The only way into a handler: authenticates, checks access, validates the input, then runs it. */
export async function dispatch(
  host: TrackerHost,
  operation: Operation,
  incoming: Incoming,
): Promise<Response> {
  const { request } = incoming;
  const signedIn = operation.role === 'public' ? undefined : await authenticate(host.db, request);
  if (signedIn) requireNamedOrg(signedIn, request);
  const readInput = inputReader(operation, request);
  const attempt = attemptOf(operation, signedIn, request, readInput);
  const serve = (): Promise<Response> =>
    admitAndRun(host, operation, { ...incoming, signedIn, readInput, attempt }).catch((error) =>
      replyInsteadOf(error, host.db, attempt),
    );
  if (operation.route.startsWith('GET')) return serve();
  const queue = operation.upload && !operation.upload.orBare ? fileUploads : uploads;
  return withLargeBody(host, queue, requesterOf({ caller: signedIn, request }), serve);
}
