// The content of evidence that is not saved yet. It stays with the tab's other drafts, while there is room.

// Browsers store about five million characters, and typed text must always fit.
const STORED_CHARACTERS = 3_500_000;
// Far above any id that the server gives.
const FIRST_ID = 9e14;

const contents = new Map<number, Blob>();
const keyOf = (id: number): string => `draft:file:${id}`;

addEventListener('beforeunload', (event) => {
  if (![...contents.keys()].every(survivesReload)) event.preventDefault();
});

/** Gives an id for the content. */
export function hold(file: Blob): number {
  const id = FIRST_ID + Math.floor(Math.random() * 1e13);
  contents.set(id, file);
  return id;
}

export async function keepThroughReload(id: number, file: Blob): Promise<void> {
  if (file.size > STORED_CHARACTERS) return;
  const bytes = new Uint8Array(await file.arrayBuffer());
  const used = Object.values(sessionStorage).reduce((sum: number, value) => sum + value.length, 0);
  if (!contents.has(id) || used + file.size > STORED_CHARACTERS) return;
  try {
    sessionStorage.setItem(keyOf(id), Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
  } catch {
    // The storage is full, which `survivesReload` tells.
  }
}

export function survivesReload(id: number): boolean {
  return keyOf(id) in sessionStorage;
}

export function heldContent(id: number): Blob {
  const kept = contents.get(id);
  if (kept) return kept;
  const stored = sessionStorage.getItem(keyOf(id));
  if (stored === null)
    throw new Error('It was too large to keep through a reload. Delete it and add it again.');
  return new Blob([Uint8Array.from(stored, (character) => character.charCodeAt(0))]);
}

export function release(id: number): void {
  contents.delete(id);
  sessionStorage.removeItem(keyOf(id));
}
