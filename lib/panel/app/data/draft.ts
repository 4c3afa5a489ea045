import { useRef, useState } from 'preact/hooks';
import { useIsGone } from './action.ts';
import { useIdentity } from './session.ts';
import { noteDraftKept, typedMarkOf } from './typed-text.ts';

function useKeyPrefix(): string {
  const { user, org } = useIdentity();
  return `draft:${user.id}:${org.id}:`;
}

/**
 * Unsaved input that outlives a reload or a visit to another view, until it is set to undefined.
 * It stays in this tab, so closing that or signing out asks first.
 */
export function useDraft<Draft>(name: string): [Draft | undefined, (draft: Draft | undefined) => void] {
  const key = useKeyPrefix() + name;
  const [draft, setDraft] = useState<Draft | undefined>(
    () => JSON.parse(sessionStorage.getItem(key) ?? 'null') ?? undefined,
  );
  const stored = useRef(sessionStorage.getItem(key));
  const isGone = useIsGone();
  function keep(next: Draft | undefined): void {
    setDraft(next);
    // A save can end after its view has gone, and the same view may have a newer draft by then.
    if (isGone.current && sessionStorage.getItem(key) !== stored.current) return;
    sessionStorage.removeItem(key);
    try {
      if (next !== undefined) sessionStorage.setItem(key, JSON.stringify(next));
      noteDraftKept(key, next !== undefined);
    } catch {
      // Too large for the browser's storage. It is still on screen.
    }
    stored.current = sessionStorage.getItem(key);
  }
  return [draft, keep];
}

/** Drafts whose editors are closed. As with a folder, a name also covers those that continue it after a slash. */
export interface Drafts {
  holdsText(name: string): boolean;
  remove(name: string): void;
  /** Replaces any draft that has the new name. */
  rename(name: string, newName: string): void;
}

function keysUnder(key: string): string[] {
  return Object.keys(sessionStorage).filter((each) => `${each}/`.startsWith(`${key}/`));
}

function renameKeys(from: string, to: string): void {
  for (const key of keysUnder(from)) {
    const value = sessionStorage.getItem(key) ?? '';
    // Removed first, because the storage may have no room for two copies.
    sessionStorage.removeItem(key);
    sessionStorage.setItem(to + key.slice(from.length), value);
  }
}

export function useDrafts(): Drafts {
  const prefix = useKeyPrefix();
  function remove(name: string): void {
    for (const key of [prefix + name, typedMarkOf(prefix + name)].flatMap(keysUnder))
      sessionStorage.removeItem(key);
  }
  return {
    holdsText: (name) => keysUnder(typedMarkOf(prefix + name)).length > 0,
    remove,
    rename(name, newName) {
      if (name === newName) return;
      remove(newName);
      renameKeys(prefix + name, prefix + newName);
      renameKeys(typedMarkOf(prefix + name), typedMarkOf(prefix + newName));
    },
  };
}
