import type { z } from 'zod';
import type { Peer } from '../../http/peer.ts';
import type { Db, Sql } from '../../platform/db.ts';
import type { Caller } from './caller.ts';
import type { TrackerHost } from './host.ts';
import type { Pentest } from './pentest.ts';
import type { EngagementResource } from './resources.ts';
import type { Role } from './roles.ts';

type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

/** A method and a path below `/api/v1`. Each `{name_id}` names one of the `resources`. */
export type Route = `${Method} /${string}`;

type ParamNames<Path> = Path extends `${string}{${infer Name}}${infer Rest}`
  ? Name | ParamNames<Rest>
  : never;
export type Params<Path> = Record<ParamNames<Path>, number>;

type Schema = z.ZodType | undefined;
type Parsed<S> = S extends z.ZodType ? z.output<S> : undefined;
type InEngagement<Path> = [Extract<ParamNames<Path>, `${EngagementResource}_id`>] extends [never]
  ? false
  : true;

/** A request that has passed the access check: every id in it is one that the caller may touch. */
export interface Call<R = Route, Least = Role | 'public', Query = z.ZodObject | undefined, Body = Schema> {
  caller: Least extends 'public' ? undefined : Caller;
  /** The caller with their role in the organization. `caller` has their role in the engagement, if there is one. */
  member: Least extends 'public' ? undefined : Caller;
  /** The engagement that the path leads to. */
  pentest: InEngagement<R> extends true ? Pentest : undefined;
  params: Params<R>;
  query: Parsed<Query>;
  body: Parsed<Body>;
  request: Request;
  peer: Peer;
  /** Without the pool, which would hang the embedded database if used inside a transaction. */
  host: Omit<TrackerHost, 'db'>;
  /** Sent with a successful reply. */
  replyHeaders: Headers;
}

export interface Preparation {
  db: Db;
  /** Stores content and returns its key. Unless a committed row holds that key, it is removed again. */
  stageFile(content: { stream(): ReadableStream<Uint8Array> }): Promise<string>;
}

/** The reply to a request that was stored for a person to decide. */
export class Deferred {
  readonly body: object;

  constructor(body: object) {
    this.body = body;
  }
}

export interface Operation<
  R extends Route = Route,
  Least extends Role | 'public' = Role | 'public',
  Query extends z.ZodObject | undefined = z.ZodObject | undefined,
  Body extends Schema = Schema,
  Reply extends Schema = Schema,
  Prepared = unknown,
> {
  route: R;
  summary: string;
  /** The least role that may call it. */
  role: Least;
  /**
   * Whether a one-engagement key may call it. The default is yes when the path leads to an
   * engagement. Any other operation that says yes must narrow its rows with `visiblePentests`.
   */
  agents?: boolean;
  /**
   * It changes what all engagements share, so it needs access to all of them, and its role in the organization
   * as well. The text completes "cannot". To create an engagement from nothing needs the same.
   */
  shared?: string;
  /** Lets it change an archived engagement. */
  whenArchived?: true;
  /** Lets its path name a finding that was deleted. */
  whenDeleted?: true;
  /** With `dry_run` in the query, it is carried out and rolled back. */
  query?: Query;
  /** The JSON body. */
  body?: Body;
  /** It takes a form with a `file` and these fields, or perhaps the bare file, and reads that in `prepare`. */
  upload?: { fields: z.ZodObject; orBare?: true };
  /** Its whole body is a file of this media type, which `prepare` streams. */
  bareUpload?: string;
  maxBodyBytes?: number;
  /** The JSON reply. Without this or `download`, the reply is 204. */
  reply?: Reply;
  /** The JSON reply with 202, for which `handle` returns `Deferred`. */
  deferred?: z.ZodType;
  /** The media type of the `Response` that `handle` returns. */
  download?: string;
  /** It builds a large document in memory, so only a few run at once. For GET. */
  heavy?: true;
  /** It may leave stored files unreferenced, so they are swept afterwards, as after any DELETE. */
  dropsFiles?: true;
  /** A POST that changes no record, as when it only keeps a secret out of its URL. It is run as a GET is. */
  onlyReads?: true;
  /** It creates something. */
  status?: 201;
  /** Only the reply's id is stored for an `Idempotency-Key`, so a repeat is refused with that. */
  secretReply?: true;
  /** The reply is a new one of these, and the audit entry belongs to it. */
  creates?: 'org' | 'pentest';
  /** Slow work that must not hold a connection: reading an upload, parsing, hashing a password. */
  prepare?(call: Call<R, Least, Query, Body> & Preparation): Promise<Prepared>;
  /** Unless the method is GET, `sql` is a transaction that has locked the engagement or organization. */
  handle(
    call: Call<R, Least, Query, Body> & { sql: Sql; prepared: Prepared },
  ): Promise<Reply extends z.ZodType ? z.output<Reply> | Deferred : unknown>;
}

/** The one definition of an operation: its validation, its least role and its types. */
export function operation<
  const R extends Route,
  const Least extends Role | 'public',
  Query extends z.ZodObject | undefined = undefined,
  Body extends Schema = undefined,
  Reply extends Schema = undefined,
  Prepared = undefined,
>(
  definition: Operation<R, Least, Query, Body, Reply, Prepared>,
): Operation<R, Least, Query, Body, Reply, Prepared> {
  return definition;
}

export function splitRoute(route: Route): [method: Method, path: string] {
  return route.split(' ') as [Method, string];
}
