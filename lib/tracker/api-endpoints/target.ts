import { hostWithPort } from '../values/asset-value.ts';
import type { Endpoint } from './schemas.ts';

export interface OwningAsset {
  kind: string;
  value: string;
  host: string | null;
}

/** Where an asset's requests go. `path` has no final slash. */
export interface Target {
  origin: string;
  path: string;
  /** The caller gave `path`, so it outranks an endpoint's own base path. */
  replacesBase: boolean;
}

function addressOf({ kind, value, host }: OwningAsset): string | undefined {
  if (host === null || host.startsWith('*')) return undefined;
  return kind === 'ip' ? hostWithPort(host, '') : value;
}

/** Always the asset or the caller's `baseUrl`: a host that a document names may be out of scope. */
export function targetOf(asset: OwningAsset, baseUrl?: string): Target | undefined {
  const address = baseUrl ?? addressOf(asset);
  if (address === undefined) return undefined;
  const [, scheme = 'https', authority, path = ''] = /^(?:(\w+):\/\/)?([^/?#]*)([^?#]*)/.exec(address) ?? [];
  const own = path.replace(/\/$/, '');
  const replacesBase = baseUrl !== undefined && own !== '';
  return { origin: `${scheme.replace('ws', 'http')}://${authority}`, path: own, replacesBase };
}

/** The base path, between the host and an endpoint's own path. */
export function prefixOf({ base_path, path }: Endpoint, target: Target | undefined): string {
  if (base_path !== null && !target?.replacesBase) return base_path.replace(/\/$/, '');
  const own = target?.path ?? '';
  return `${path.replace('?', '/')}/`.startsWith(`${own}/`) ? '' : own;
}

/** `{id}` in a path. */
export const PLACEHOLDER = /\{([^{}/?#]+)\}/g;

export function splitQuery(path: string): [path: string, query: string | undefined] {
  const at = path.indexOf('?');
  return at < 0 ? [path, undefined] : [path.slice(0, at), path.slice(at + 1)];
}
