import { useState } from 'preact/hooks';
import { announce, useAnnouncement } from '../data/events.ts';
import { askToDiscard } from '../data/interruptions.ts';
import { forgetTypedText, hasTypedText } from '../data/typed-text.ts';

// The route is in the URL fragment, since every path of the server may be a TAXII 1 service's.

export interface PanelLocation {
  path: string;
  query: Record<string, string | undefined>;
}

export type QueryChanges = Record<string, string | number | undefined>;

/** It lags behind the address bar only while the user is asked whether to leave. */
let shownHash = location.hash;

function currentLocation(): PanelLocation {
  const [, path = '', search] = /^#?([^?]*)\??(.*)$/s.exec(shownHash) ?? [];
  return { path: path.replace(/\/+$/, '') || '/', query: Object.fromEntries(new URLSearchParams(search)) };
}

export function hrefOf(path: string, query: QueryChanges = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return `#${path}${search && `?${search}`}`;
}

export function navigate(href: string, { replace = false } = {}): void {
  history[replace ? 'replaceState' : 'pushState'](null, '', href);
  shownHash = location.hash;
  announce('navigated');
}

/** Changes some of the URL's parameters. A new filter starts again at the first page. */
export function setQuery(changes: QueryChanges, { replace = true } = {}): void {
  const { path, query } = currentLocation();
  navigate(hrefOf(path, { ...query, page: undefined, ...changes }), { replace });
}

export function useLocation(): PanelLocation {
  const [, setHash] = useState(shownHash);
  useAnnouncement('navigated', () => setHash(shownHash));
  return currentLocation();
}

// A link, Back or Forward. The panel's own `navigate` follows a save, and asks nothing.
addEventListener('hashchange', () => {
  const wanted = location.hash || '#/';
  if (!hasTypedText()) return navigate(wanted, { replace: true });
  history.pushState(null, '', shownHash || '#/');
  askToDiscard(() => {
    forgetTypedText(document.body);
    history.back();
  });
});
