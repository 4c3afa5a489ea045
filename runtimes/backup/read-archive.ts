import type { FileHandle } from 'node:fs/promises';
import { createGunzip } from 'node:zlib';
import { quote } from '../../lib/core/refusal.ts';
import {
  type ArchivedTable,
  FORMAT,
  FORMAT_VERSION,
  type Manifest,
  manifestSchema,
  partName,
  SCHEMAS,
} from './format.ts';
import { chunksOf } from './spool.ts';
import { through } from './streams.ts';
import { bytesOf, type Entry, unpack } from './tar.ts';

const MAX_MANIFEST_BYTES = 16 * 1024 * 1024;
/** The longest text that JavaScript can hold, and so the longest that a backup can have written. */
const MAX_PART_BYTES = 512 * 1024 * 1024;

/** A reason that is not damage. */
export class Unusable extends Error {}

export function entriesIn(archive: FileHandle): AsyncGenerator<Entry> {
  return unpack(through(createGunzip({ chunkSize: 256 * 1024 }), chunksOf(archive)));
}

export async function textOf({ name, size, content }: Entry, maxBytes = MAX_MANIFEST_BYTES): Promise<string> {
  if (size > maxBytes) throw new Error(`${quote(name)} is too large`);
  return (await bytesOf(content)).toString();
}

function tooNew(what: string, found: number, known: number): Unusable {
  return new Unusable(
    `it is newer than this program: its ${what} is at version ${found}, and this program knows ${known}. Upgrade Parapet`,
  );
}

export function parseManifest(text: string): Manifest {
  const stated = JSON.parse(text);
  if (stated?.format !== FORMAT) throw new Unusable('it is not a Parapet backup');
  if (stated.format_version > FORMAT_VERSION) throw tooNew('format', stated.format_version, FORMAT_VERSION);
  const { data: manifest, error } = manifestSchema.safeParse(stated);
  if (!manifest) throw new Error(`its manifest is wrong at ${quote(error.issues[0]?.path.join('.') ?? '')}`);
  for (const [name, version] of Object.entries(manifest.schemas)) {
    const known = SCHEMAS.find(({ component }) => component === name)?.migrations.length ?? 0;
    if (version > known) throw tooNew(`${quote(name)} schema`, version, known);
  }
  return manifest;
}

/** Follows the parts, which come table by table in the manifest's order. */
export class PartReader {
  readonly #awaited: { table: ArchivedTable; rows: number }[];
  #parts = 0;

  constructor({ tables }: Manifest) {
    this.#awaited = tables.filter(({ rows }) => rows > 0).map((table) => ({ table, rows: table.rows }));
  }

  async read(entry: Entry): Promise<{ table: ArchivedTable; lines: string[] }> {
    const [next] = this.#awaited;
    if (!next || entry.name !== partName(next.table.name, ++this.#parts))
      throw new Error(`${quote(entry.name)} is out of place`);
    const lines = (await textOf(entry, MAX_PART_BYTES)).split('\n').slice(0, -1);
    next.rows -= lines.length;
    if (next.rows === 0) this.#awaited.shift();
    return { table: next.table, lines };
  }

  requireAll(): void {
    const [next] = this.#awaited;
    if (next) throw new Error(`the rows of ${quote(next.table.name)} are not as many as the manifest says`);
  }
}
