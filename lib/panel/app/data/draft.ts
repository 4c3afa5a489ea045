import { useState } from 'preact/hooks';
import { useIdentity } from './session.ts';
import { noteDraftKept } from './typed-text.ts';

/**
 * Unsaved input that outlives a reload or a visit to another view, until it is set to undefined.
 * It stays in this tab, and signing out removes it.
 */
export function useDraft<Draft>(name: string): [Draft | undefined, (draft: Draft | undefined) => void] {
  const { user, org } = useIdentity();
  const key = `draft:${user.id}:${org.id}:${name}`;
  const [draft, setDraft] = useState<Draft | undefined>(
    () => JSON.parse(sessionStorage.getItem(key) ?? 'null') ?? undefined,
  );
  function keep(next: Draft | undefined): void {
    setDraft(next);
    sessionStorage.removeItem(key);
    try {
      if (next !== undefined) sessionStorage.setItem(key, JSON.stringify(next));
      noteDraftKept();
    } catch {
      // Too large for the browser's storage. It is still on screen.
    }
  }
  return [draft, keep];
}
