// Evidence of a finding that is not saved yet. It stays with the tab's other drafts, while there is room.

export interface Evidence {
  id: number;
  name: string;
  content_type: string;
  size: number;
  caption: string | null;
}

export interface UnsavedFile extends Evidence {
  survivesReload: boolean;
}

// Browsers store about five million characters, and typed text must always fit.
const STORED_CHARACTERS = 3_500_000;
// Far above any id that the server gives.
const FIRST_ID = 9e14;

const contents = new Map<number, Blob>();
const keyOf = (id: number): string => `draft:file:${id}`;

async function store(id: number, file: File): Promise<boolean> {
  const used = Object.values(sessionStorage).reduce((sum: number, value) => sum + value.length, 0);
  if (used + file.size > STORED_CHARACTERS) return false;
  const bytes = new Uint8Array(await file.arrayBuffer());
  try {
    sessionStorage.setItem(keyOf(id), Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
    return true;
  } catch {
    return false;
  }
}

export async function hold(file: File): Promise<UnsavedFile> {
  const id = FIRST_ID + Math.floor(Math.random() * 1e13);
  contents.set(id, file);
  const { name, size, type } = file;
  return { id, name, size, content_type: type, caption: null, survivesReload: await store(id, file) };
}

export function unsavedContent({ id, name }: Evidence): Blob {
  const kept = contents.get(id);
  if (kept) return kept;
  const stored = sessionStorage.getItem(keyOf(id));
  if (stored === null)
    throw new Error(`${name} was too large to keep through a reload. Delete it and add it again.`);
  return new Blob([Uint8Array.from(stored, (character) => character.charCodeAt(0))]);
}

export function release({ id }: Evidence): void {
  contents.delete(id);
  sessionStorage.removeItem(keyOf(id));
}
