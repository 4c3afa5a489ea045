import { quote } from '../core/refusal.ts';
import { asList, asObject, asTexts } from '../formats/json/object.ts';
import { toUrl } from '../formats/text/url.ts';
import { hasStatus } from './listing.ts';
import { Remote } from './remote.ts';
import { type ReadOptions, type Source, UpstreamError } from './source.ts';

const MAX_ROOTS = 1000;

interface Root {
  name: string;
  /** Where it may be, best first. */
  urls: URL[];
}

const at = (url: URL, pathname: string): URL => Object.assign(new URL(url), { pathname });
const below = (url: URL, path: string): URL => at(url, `${url.pathname.replace(/\/*$/, '')}/${path}`);
const distinct = (urls: URL[]): URL[] => [...new Map(urls.map((url) => [url.href, url])).values()];
const discoveryOf = (url: URL): URL => at(url, url.pathname.replace(/(\/taxii2)?\/*$/, '/taxii2/'));
const trimSlashes = (path: string): string => path.replace(/^\/+|\/+$/g, '');

function segment(name: string): string {
  // A URL cannot escape these.
  if (/^\.{0,2}$/.test(name)) throw new UpstreamError(`"${name}" cannot be used as a name`);
  return `${encodeURIComponent(name)}/`;
}

/** Behind a proxy, a server may know itself by an address that the caller cannot reach. */
function rootOf(address: URL, given: URL): Root {
  const path = trimSlashes(address.pathname);
  const [, ownName] = /(?:^|\/)taxii2\/([^/]+)$/.exec(path) ?? [];
  const rebased = ownName === undefined ? [] : [below(discoveryOf(given), `${ownName}/`)];
  const own = [at(given, address.pathname), ...(address.origin === given.origin ? [] : [address])];
  return { name: ownName ?? path, urls: distinct([...rebased, ...own.map((url) => below(url, ''))]) };
}

/** The URL may be that of the server, of its discovery or of one root. */
async function findRoots(remote: Remote): Promise<Root[]> {
  const given = remote.url;
  let failure: unknown;
  for (const place of distinct([discoveryOf(given), below(given, '')])) {
    try {
      const { json, url } = await remote.resource(place);
      if ('versions' in json) return [{ name: trimSlashes(url.pathname), urls: [url] }];
      if (!('api_roots' in json || 'title' in json)) continue;
      const addresses = asTexts(json.api_roots ?? json.default).flatMap((text) => toUrl(text, url) ?? []);
      return distinct(addresses)
        .slice(0, MAX_ROOTS)
        .map((address) => rootOf(Object.assign(address, { username: '', password: '' }), given));
    } catch (error) {
      if (!hasStatus(error, 404)) failure ??= error;
    }
  }
  const stranger = `${given.host} did not answer as a TAXII 2.1 server does; check the address`;
  throw failure ?? new UpstreamError(stranger, { isUnreachable: true });
}

export interface Found {
  root: string;
  url: URL;
}

class Search {
  readonly #named: Found[] = [];
  readonly #titled: Found[] = [];
  /** Why a root would not say what it has. */
  refusal: UpstreamError | undefined;
  readonly #remote: Remote;
  readonly #name: string;

  constructor(remote: Remote, name: string) {
    this.#remote = remote;
    this.#name = name;
  }

  /** A title counts only if no root has such an id or alias. */
  get found(): Found[] {
    const all = this.#named.length > 0 ? this.#named : this.#titled;
    return [...new Map(all.map((found) => [found.url.href, found])).values()];
  }

  /** Asks for the collection, which may be one that is not listed. Not every server knows aliases, though. */
  async lookIn({ name: root, urls }: Root): Promise<void> {
    for (const url of urls) {
      const list = below(url, 'collections/');
      const withId = (id: unknown): Found => ({ root, url: below(list, segment(String(id))) });
      const one = await this.#ask(below(list, segment(this.#name)), 400, 422, 500);
      if (typeof one?.id === 'string') return void this.#named.push(withId(one.id));
      const all = await this.#ask(list);
      for (const { id, alias, title } of asList(all?.collections).map(asObject)) {
        if (id === this.#name || alias === this.#name) this.#named.push(withId(id));
        else if (title === this.#name) this.#titled.push(withId(id));
      }
      if (all) return;
    }
  }

  /** Undefined if nothing is there. */
  async #ask(url: URL, ...alsoMissing: number[]): Promise<Record<string, unknown> | undefined> {
    try {
      return (await this.#remote.resource(url)).json;
    } catch (error) {
      if (hasStatus(error, 404, ...alsoMissing)) return undefined;
      // One root on a host that is down does not hide the others.
      const isElsewhere = error instanceof UpstreamError && url.origin !== this.#remote.url.origin;
      if (!isElsewhere && !hasStatus(error, 401, 403)) throw error;
      // A caller without credentials gets 401 from each root that lacks the collection.
      this.refusal = error;
      return {};
    }
  }
}

/** Finds the collections with this id, alias or title, by following discovery to each root's own address. */
export async function findCollections(
  server: Source,
  name: string,
  onlyRoot: string | undefined,
  options: ReadOptions,
): Promise<Found[]> {
  const remote = new Remote(server, options);
  const search = new Search(remote, name);
  const wanted = onlyRoot && trimSlashes(toUrl(onlyRoot)?.pathname ?? onlyRoot);
  // Parapet and OpenTAXII know a root by more names than discovery lists.
  if (wanted && !wanted.includes('/'))
    await search.lookIn({ name: wanted, urls: [below(discoveryOf(remote.url), segment(wanted))] });
  if (search.found.length > 0) return search.found;

  const isWanted = (root: Root): boolean =>
    !wanted || root.urls.some(({ pathname }) => pathname.replace(/\/*$/, '').endsWith(`/${wanted}`));
  const roots = (await findRoots(remote)).filter(isWanted);
  for (const root of roots) await search.lookIn(root);
  if (search.found.length > 0) return search.found;
  const where = onlyRoot === undefined ? '' : ` in an API root ${quote(onlyRoot)}`;
  throw search.refusal ?? new UpstreamError(`There is no collection ${quote(name)}${where}`);
}
