import { useState } from 'preact/hooks';
import { announce, useAnnouncement } from '../data/events.ts';

// Views live after the `#`, since every path of the server may be a TAXII 1 service's.

export interface Place {
  path: string;
  query: Record<string, string | undefined>;
}

export type QueryChanges = Record<string, string | number | undefined>;

function currentPlace(): Place {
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

/** Changes some of the address's parameters. A new filter starts again at the first page. */
export function setQuery(changes: QueryChanges): void {
  const { path, query } = currentPlace();
  navigate(hrefOf(path, { ...query, page: undefined, ...changes }), { replace: true });
}

export function usePlace(): Place {
  const [, setHash] = useState(location.hash);
  useAnnouncement('navigated', () => setHash(location.hash));
  return currentPlace();
}

addEventListener('hashchange', () => announce('navigated'));
