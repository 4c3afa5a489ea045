import { toText } from './dates.ts';
import type { Remote } from './remote.ts';
import { inBatches, type Reply } from './reply.ts';
import { UpstreamError } from './source.ts';

export interface Query {
  after?: number;
  next?: string;
  limit: number;
}

/** A page whose first batch has been read. One without a reply was a 404 that stands for an empty page. */
export interface Opened {
  reply?: Reply;
  first: Uint8Array[];
  rest?: AsyncGenerator<Uint8Array[]>;
}

const EVERY_VERSION = { 'match[version]': 'all', 'match[spec_version]': '2.0,2.1' };
/** Some servers answer 500 to a parameter that they do not take. */
const REFUSALS = [400, 413, 416, 422, 500, 501];

export function hasStatus(error: unknown, ...statuses: number[]): error is UpstreamError {
  return error instanceof UpstreamError && statuses.includes(error.status ?? 0);
}

const hasObjects = (answer: Opened | UpstreamError): answer is Opened =>
  'first' in answer && answer.first.length > 0;

function discard(answer: Opened | UpstreamError): void {
  if ('first' in answer) answer.reply?.close();
}

/** Asks a collection for pages, and finds out which parameters it takes. Those in the URL are always sent. */
export class Listing {
  refused: string[];
  readonly #remote: Remote;
  readonly #url: URL;
  readonly #wishes: Record<string, string>;
  #exists = false;

  constructor(remote: Remote, url: URL, everyVersion: boolean, refused: string[] = []) {
    this.#remote = remote;
    this.#url = url;
    this.#wishes = everyVersion ? EVERY_VERSION : {};
    this.refused = refused;
  }

  /** Tries what was refused before. True if the server now offers versions that earlier readings missed. */
  async offersMore(query: Query): Promise<boolean> {
    if (this.refused.length === 0) return false;
    const answer = await this.#attempt(query, []);
    discard(answer);
    return hasObjects(answer) && this.refused.splice(0).some((name) => name in EVERY_VERSION);
  }

  async open(query: Query): Promise<Opened> {
    if (query.next !== undefined) return this.#get(this.#urlOf(query, this.refused));
    const answer = await this.#attempt(query, this.refused);
    const optional = Object.keys(this.#parameters(query)).filter((name) => !this.#url.searchParams.has(name));
    // A server that takes "all" for the name of a version finds nothing.
    const mayBeMisread = query.after === undefined && optional.some((name) => name in EVERY_VERSION);
    if ('first' in answer && (answer.first.length > 0 || !mayBeMisread)) return answer;

    const bare = optional.length > 0 ? await this.#attempt(query, optional) : answer;
    discard(bare);
    if ('first' in answer && !hasObjects(bare)) return answer;
    if (bare instanceof UpstreamError) throw answer;
    this.refused = optional;
    for (const name of optional) {
      const others = this.refused.filter((other) => other !== name);
      const trial = await this.#attempt(query, others);
      discard(trial);
      const mayBeEmpty = name === 'added_after' || !hasObjects(bare);
      if (hasObjects(trial) || ('first' in trial && mayBeEmpty)) this.refused = others;
    }
    const settled = await this.#attempt(query, this.refused);
    if (settled instanceof UpstreamError) throw settled;
    return settled;
  }

  /** The records of the same query, if the server has a manifest. */
  async manifest(query: Query): Promise<unknown> {
    const url = this.#urlOf(query, this.refused);
    url.pathname = url.pathname.replace(/\/objects\/$/, '/manifest/');
    if (url.pathname === this.#url.pathname) return undefined;
    return (await this.#remote.resource(url).catch(() => undefined))?.json.objects;
  }

  #parameters({ after, limit }: Query): Record<string, string> {
    const added_after = toText(after);
    return { limit: String(limit), ...this.#wishes, ...(added_after && { added_after }) };
  }

  #urlOf(query: Query, without: string[]): URL {
    const url = new URL(this.#url);
    for (const [name, value] of Object.entries(this.#parameters(query))) {
      const isGiven = this.#url.searchParams.has(name);
      if (isGiven ? name === 'added_after' : !without.includes(name)) url.searchParams.set(name, value);
    }
    if (query.next !== undefined) url.searchParams.set('next', query.next);
    return url;
  }

  async #attempt(query: Query, without: string[], isRepeat = false): Promise<Opened | UpstreamError> {
    try {
      return await this.#get(this.#urlOf(query, without));
    } catch (error) {
      if (hasStatus(error, 404) && (await this.#isThere(query))) return { first: [] };
      if (hasStatus(error, 500) && !isRepeat) return this.#attempt(query, without, true);
      if (hasStatus(error, ...REFUSALS)) return error;
      throw error;
    }
  }

  async #get(url: URL): Promise<Opened> {
    const reply = await this.#remote.get(url);
    const rest = inBatches(reply.objects(this.#remote.limits.pageObjects));
    const first = (await rest.next()).value ?? [];
    this.#exists = true;
    return { reply, first, rest };
  }

  /** Tells an empty page from a collection that is gone, or that the account may not read. */
  async #isThere({ after }: Query): Promise<boolean> {
    if (this.#exists) return true;
    const unless404 = (error: unknown): undefined => {
      if (!hasStatus(error, 404)) throw error;
    };
    const collection = new URL(this.#url);
    collection.pathname = collection.pathname.replace(/objects\/$/, '');
    for (const name of [...collection.searchParams.keys()])
      if (/^(match\[|added_after$|limit$)/.test(name)) collection.searchParams.delete(name);
    const found = await this.#remote.get(collection).catch(unless404);
    const json = await found?.peekJson(1024 * 1024).finally(found.close);
    if (json?.can_read === false)
      throw new UpstreamError(`${this.#url.host} does not let this account read the collection`, {
        status: 403,
      });
    if (typeof json?.id === 'string' && json.type === undefined) this.#exists = true;
    else if (after !== undefined)
      (await this.#get(this.#urlOf({ limit: 1 }, this.refused)).catch(unless404))?.reply?.close();
    return this.#exists;
  }
}
