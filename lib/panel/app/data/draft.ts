import { useRef, useState } from 'preact/hooks';
import { useIsGone } from './action.ts';
import { useIdentity } from './session.ts';
import { noteDraftKept } from './typed-text.ts';

/**
 * Unsaved input that outlives a reload or a visit to another view, until it is set to undefined.
 * It stays in this tab, so closing that or signing out asks first.
 */
export function useDraft<Draft>(name: string): [Draft | undefined, (draft: Draft | undefined) => void] {
  const { user, org } = useIdentity();
  const key = `draft:${user.id}:${org.id}:${name}`;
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
      stored.current = sessionStorage.getItem(key);
    } catch {
      // Too large for the browser's storage. It is still on screen.
    }
  }
  return [draft, keep];
}
