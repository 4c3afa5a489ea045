import { useState } from 'preact/hooks';
import { announce, useAnnouncement } from '../data/events.ts';

// The route is in the URL fragment, since every path of the server may be a TAXII 1 service's.

export interface PanelLocation {
  path: string;
  query: Record<string, string | undefined>;
}

export type QueryChanges = Record<string, string | number | undefined>;

function currentLocation(): PanelLocation {
  const [, path = '', search] = /^#?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return { path: path.replace(/\/+$/, '') || '/', query: Object.fromEntries(new URLSearchParams(search)) };
}

export function hrefOf(path: string, query: QueryChanges = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return `#${path}${search && `?${search}`}`;
}

export function navigate(href: string, { replace = false } = {}): void {
  history[replace ? 'replaceState' : 'pushState'](null, '', href);
  announce('navigated');
}

/** Changes some of the URL's parameters. A new filter starts again at the first page. */
export function setQuery(changes: QueryChanges): void {
  const { path, query } = currentLocation();
  navigate(hrefOf(path, { ...query, page: undefined, ...changes }), { replace: true });
}

export function useLocation(): PanelLocation {
  const [, setHash] = useState(location.hash);
  useAnnouncement('navigated', () => setHash(location.hash));
  return currentLocation();
}

addEventListener('hashchange', () => announce('navigated'));
