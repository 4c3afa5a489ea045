import { partName } from '../archive/layout.ts';
import { type ArchiveEntry, entryText, UnusableArchive } from '../archive/tar.ts';
import { tooNew } from '../archive/verify.ts';
import { quote } from '../core/refusal.ts';
import {
  type ArchivedTable,
  FORMAT,
  FORMAT_VERSION,
  type Manifest,
  manifestSchema,
  SCHEMAS,
} from './format.ts';

export const MAX_MANIFEST_BYTES = 16 * 1024 * 1024;
/** The longest text that JavaScript can hold, and so the longest that a backup can have written. */
const MAX_PART_BYTES = 512 * 1024 * 1024;

export function parseManifest(text: string): Manifest {
  const stated = JSON.parse(text);
  if (stated?.format === 'parapet-engagement')
    throw new UnusableArchive("it is one engagement's export, which parapet-cli pentest import loads");
  if (stated?.format !== FORMAT) throw new UnusableArchive('it is not a Parapet backup');
  if (stated.format_version > FORMAT_VERSION) throw tooNew('format', stated.format_version, FORMAT_VERSION);
  const { data: manifest, error } = manifestSchema.safeParse(stated);
  if (!manifest) throw new Error(`its manifest is wrong at ${quote(error.issues[0]?.path.join('.') ?? '')}`);
  for (const [name, version] of Object.entries(manifest.schemas)) {
    const known = SCHEMAS.find(({ component }) => component === name)?.migrations.length ?? 0;
    if (version > known) throw tooNew(`${quote(name)} schema`, version, known);
  }
  return manifest;
}

/** Reads the parts that hold rows. They come table by table in the manifest's order. */
export class PartReader {
  readonly #remaining: { table: ArchivedTable; rows: number }[];
  #parts = 0;

  constructor({ tables }: Manifest) {
    this.#remaining = tables.filter(({ rows }) => rows > 0).map((table) => ({ table, rows: table.rows }));
  }

  async read(entry: ArchiveEntry): Promise<{ table: ArchivedTable; lines: string[] }> {
    const [next] = this.#remaining;
    if (!next || entry.name !== partName(next.table.name, ++this.#parts))
      throw new Error(`${quote(entry.name)} is out of place`);
    const lines = (await entryText(entry, MAX_PART_BYTES)).split('\n').slice(0, -1);
    next.rows -= lines.length;
    if (next.rows === 0) this.#remaining.shift();
    return { table: next.table, lines };
  }

  requireAll(): void {
    const [next] = this.#remaining;
    if (next) throw new Error(`the rows of ${quote(next.table.name)} are not as many as the manifest says`);
  }
}
