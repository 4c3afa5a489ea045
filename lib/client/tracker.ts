import type { z } from 'zod';
import type { Params } from '../tracker/operations/definition.ts';
import { ApiError, type CallOptions, type HttpClient } from './http.ts';
import type { api } from './served-operations.ts';

// Only types come from the server's definitions, so none of its code is bundled with a client.

type Definition = (typeof api)[keyof typeof api][number];
export type TrackerRoute = Definition['route'];
type DefinitionOf<R, Each = Definition> = Each extends { route: infer Own }
  ? R extends Own
    ? Each
    : never
  : never;
type SchemaOf<R, Part extends 'query' | 'body' | 'reply'> =
  DefinitionOf<R> extends { [Name in Part]?: infer Schema } ? NonNullable<Schema> : never;

export type QueryOf<R> = [SchemaOf<R, 'query'>] extends [never] ? never : z.input<SchemaOf<R, 'query'>>;
export type BodyOf<R> = [SchemaOf<R, 'body'>] extends [never] ? never : z.input<SchemaOf<R, 'body'>>;
export type ReplyOf<R> = [SchemaOf<R, 'reply'>] extends [never] ? undefined : z.output<SchemaOf<R, 'reply'>>;
export type ItemOf<R> = ReplyOf<R> extends { items: (infer Item)[] } ? Item : never;

/** The ids that the route's path names, and what to send. */
export type Arguments<R> = Params<R> & {
  query?: QueryOf<R>;
  body?: BodyOf<R>;
  /** For an operation that takes a file: a form, or the bare content. */
  upload?: BodyInit;
  headers?: Record<string, string>;
};

type Rest<R> = object extends Arguments<R> ? [input?: Arguments<R>] : [input: Arguments<R>];

const LARGEST_PAGE = 500;

/** The tracker's API, called by route: `call('GET /pentests/{pentest_id}', { pentest_id: 7 })`. */
export class TrackerClient {
  readonly http: HttpClient;

  constructor(http: HttpClient) {
    this.http = http;
  }

  call<R extends TrackerRoute>(route: R, ...[input]: Rest<R>): Promise<ReplyOf<R>> {
    return this.http.call(...requestFor(route, input));
  }

  /** For a download, or to read the reply's headers. */
  send<R extends TrackerRoute>(route: R, ...[input]: Rest<R>): Promise<Response> {
    return this.http.send(...requestFor(route, input));
  }

  /** Every item of a list, page after page. */
  async *items<R extends TrackerRoute>(route: R, ...[input]: Rest<R>): AsyncGenerator<ItemOf<R>> {
    const [method, target, options] = requestFor(route, input);
    for (let page = 1; ; page++) {
      const query = { ...options.query, page, page_size: LARGEST_PAGE };
      const { items, total } = await this.http.call<{ items: ItemOf<R>[]; total: number }>(method, target, {
        ...options,
        query,
      });
      yield* items;
      if (page * LARGEST_PAGE >= total) return;
    }
  }

  /** The engagement with this numeric id or exact code. */
  async findPentest(pin: string): Promise<ReplyOf<'GET /pentests/{pentest_id}'>> {
    if (/^\d+$/.test(pin)) return this.call('GET /pentests/{pentest_id}', { pentest_id: Number(pin) });
    const [pentest] = pin ? (await this.call('GET /pentests', { query: { code: pin } })).items : [];
    if (!pentest)
      throw new ApiError(404, `No engagement has the code ${JSON.stringify(pin)}; letter case counts`);
    return pentest;
  }
}

function requestFor(
  route: string,
  input: object = {},
): [method: string, target: string, options: CallOptions] {
  const [method = '', template = ''] = route.split(' ');
  const { query, body, upload, headers, ...ids } = input as Record<string, never>;
  const path = template.replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(ids[name] ?? ''));
  return [method, `/api/v1${path}`, { query, json: body, body: upload, headers }];
}

export type Proposal = ReplyOf<'GET /proposals/{proposal_id}'>;

/** A key that must propose gets a proposal, with 202, in place of the finding, occurrence or attachment. */
export function isProposal(reply: unknown): reply is Proposal {
  return typeof reply === 'object' && reply !== null && 'outdated' in reply;
}
