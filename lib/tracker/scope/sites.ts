import type { AssetValue } from '../values/asset-value.ts';

type Site = Pick<AssetValue, 'kind' | 'value' | 'host'>;

/** Where a URL or an API leads on its host. */
interface Place {
  /** An API that is known without a scheme may be on either default port. */
  ports: number[];
  segments: string[];
  /** The query and fragment. */
  rest: string;
}

const PARTS = /^(?:([a-z]+):\/\/)?(?:\[[^\]]*\]|[^/:?#]*)(?::(\d+))?([^?#]*)(.*)$/s;

/** Many servers take /Admin, //admin, /%61dmin and /admin;x for /admin, so an exclusion does too. */
function segmentsOf(path: string): string[] {
  const decoded = path.replace(/%([2-7][\da-f])/gi, (_, code) =>
    String.fromCharCode(Number.parseInt(code, 16)),
  );
  const segments: string[] = [];
  for (const typed of decoded.toLowerCase().split(/[/\\]/)) {
    const [segment] = typed.split(';');
    if (segment === '..') segments.pop();
    else if (segment && segment !== '.') segments.push(segment);
  }
  return segments;
}

function placeOf(value: string): Place {
  const [, scheme, port, path = '', rest = ''] = PARTS.exec(value) ?? [];
  const defaults = scheme ? [/^(https|wss)$/.test(scheme) ? 443 : 80] : [80, 443];
  return {
    ports: port ? [Number(port)] : defaults,
    segments: segmentsOf(path),
    rest: /^[?#/*]*$/.test(rest) ? '' : rest,
  };
}

/** A final `*` adds nothing, as an exclusion covers what is below it anyway. */
function excludedPlace(value: string): Place {
  const place = placeOf(value);
  while (/^\*+$/.test(place.segments.at(-1) ?? '')) place.segments.pop();
  return place;
}

export function isSite({ kind }: Pick<Site, 'kind'>): boolean {
  return kind === 'url' || kind === 'api';
}

/** The ports that a URL or an API is served on. */
export function portsOf({ value }: Site): number[] {
  return placeOf(value).ports;
}

/** Whether excluding it excludes all that is served on its port. */
export function isWholeSite(site: Site): boolean {
  const { segments, rest } = excludedPlace(site.value);
  return isSite(site) && segments.length === 0 && rest === '';
}

function fitsPattern(segment: string, pattern: string): boolean {
  if (!pattern.includes('*')) return segment === pattern;
  const [start = '', ...parts] = pattern.split('*');
  const end = parts.pop() ?? '';
  let at = segment.startsWith(start) ? start.length : -1;
  for (const part of parts) {
    const found = at < 0 ? -1 : segment.indexOf(part, at);
    at = found < 0 ? -1 : found + part.length;
  }
  return at >= 0 && segment.slice(at).endsWith(end);
}

/** An exclusion with a query covers the URLs that have each of its parameters, in any order. */
function coversRest(excluded: string, rest: string): boolean {
  const [query = '', fragment = ''] = excluded.replace(/(#.*?)\/?\*?$/, '$1').split('#');
  const [ownQuery = '', ownFragment = ''] = rest.split('#');
  const parameters = ownQuery.split(/[?&]/);
  return (
    query
      .split(/[?&]/)
      .every((parameter) => !parameter || parameters.some((own) => fitsPattern(own, parameter))) &&
    (!fragment || `${ownFragment.replace('?', '/')}/`.startsWith(`${fragment}/`))
  );
}

interface Branch {
  named: Map<string, Branch>;
  starred: Map<string, Branch>;
  /** The exclusions that end here, by their query and fragment. */
  ends: Map<string, string>;
}

function branchAt(branches: Map<string, Branch>, key: string): Branch {
  const branch = branches.get(key) ?? { named: new Map(), starred: new Map(), ends: new Map() };
  branches.set(key, branch);
  return branch;
}

function findIn({ named, starred, ends }: Branch, place: Place, depth: number): string | undefined {
  for (const [rest, value] of ends) if (coversRest(rest, place.rest)) return value;
  const segment = place.segments[depth];
  if (segment === undefined) return undefined;
  const fitting = [...starred]
    .filter(([pattern]) => fitsPattern(segment, pattern))
    .map(([, branch]) => branch);
  for (const branch of [named.get(segment), ...fitting]) {
    const found = branch && findIn(branch, place, depth + 1);
    if (found) return found;
  }
  return undefined;
}

/** Returns a function that finds the excluded URL above a given URL, comparing whole path segments. */
export function excludedSites(excluded: Site[]): (value: Site) => string | undefined {
  const roots = new Map<string, Branch>();
  for (const { value, host } of excluded.filter(isSite)) {
    const { ports, segments, rest } = excludedPlace(value);
    for (const port of ports) {
      const end = segments.reduce(
        (branch, segment) => branchAt(segment.includes('*') ? branch.starred : branch.named, segment),
        branchAt(roots, `${host} ${port}`),
      );
      end.ends.set(rest, value);
    }
  }
  return (site) => {
    if (roots.size === 0 || !isSite(site)) return undefined;
    const place = placeOf(site.value);
    const branches = place.ports.flatMap((port) => roots.get(`${site.host} ${port}`) ?? []);
    return branches.map((root) => findIn(root, place, 0)).find(Boolean);
  };
}
