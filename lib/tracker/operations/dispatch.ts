import { transaction } from '../../db/transaction.ts';
import type { Peer } from '../../http/peer.ts';
import { FileStage } from '../files/lifecycle.ts';
import type { TrackerHost } from '../host.ts';
import { authenticate } from '../identity/caller.ts';
import { admit, admitInput, hold, requireChangeable } from './access.ts';
import { type Call, type Operation, splitRoute } from './definition.ts';
import { readJsonBody, readPath, readQuery } from './input.ts';
import { claimsIn } from './resources.ts';

export interface Incoming {
  request: Request;
  peer: Peer;
  pathValues: Record<string, string>;
}

function toResponse({ reply, status }: Operation, result: unknown, headers: Headers): Response {
  if (result instanceof Response) return result;
  return reply
    ? Response.json(result, { status: status ?? 200, headers })
    : new Response(null, { status: 204, headers });
}

/** The only way into a handler: who is calling, may they, is the input right, and then the work. */
export async function dispatch(
  host: TrackerHost,
  operation: Operation,
  { request, peer, pathValues }: Incoming,
): Promise<Response> {
  const { db } = host;
  const [method, path] = splitRoute(operation.route);
  const changes = method !== 'GET';

  const signedIn = operation.role === 'public' ? undefined : await authenticate(db, request);
  const pathClaims = readPath(path, pathValues);
  const access = signedIn && (await admit(db, signedIn, operation, pathClaims));
  // Checked again under the lock; this spares the caller an upload that would be refused.
  if (changes && access?.pentest && !operation.whenArchived) requireChangeable(access.pentest);

  const query = readQuery(operation, request);
  const body = await readJsonBody(operation, request);
  const claims = [...claimsIn(operation.query, query), ...claimsIn(operation.body, body)];
  const touched = access ? await admitInput(db, access, claims) : [];

  const params = Object.fromEntries(pathClaims.map(({ resource, id }) => [`${resource}_id`, id]));
  const replyHeaders = new Headers();
  const call = { ...access, params, query, body, request, peer, host, replyHeaders } as Call;
  const stage = new FileStage(host);
  try {
    const prepared = await operation.prepare?.({ ...call, db, stageFile: (content) => stage.add(content) });
    const result = changes
      ? await transaction(db, async (sql) => {
          const held = access && (await hold(sql, access, operation, claims, touched));
          return operation.handle({ ...({ ...call, ...held } as Call), sql, prepared });
        })
      : await operation.handle({ ...call, sql: db, prepared });
    return toResponse(operation, result, replyHeaders);
  } finally {
    if (stage.used || method === 'DELETE') await stage.discardLoose();
  }
}
