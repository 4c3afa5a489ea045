import { z } from 'zod';
import { quote, Refusal } from '../../core/refusal.ts';
import type { TrackerHost } from '../operations/host.ts';

// docs/reference/engagement-archives.md describes the format. Every later release must read what this one writes.

export const FORMAT = 'parapet-engagement';
/** Raise it with every new table, column or word, so that an older server names the cause. */
export const FORMAT_VERSION = 1;

export const README = 'README.txt';
export const ARCHIVE_TYPE = 'application/gzip';

export const manifestSchema = z.object({
  format: z.literal(FORMAT),
  format_version: z.int().min(1),
  parapet_version: z.string(),
  created_at: z.string(),
  code: z.string(),
  name: z.string(),
  /** How many rows each has. */
  tables: z.record(z.string(), z.int().min(0)),
});
export type Manifest = z.output<typeof manifestSchema>;

export type Archives = NonNullable<TrackerHost['archives']>;

export function archivesOf({ archives }: Pick<TrackerHost, 'archives'>): Archives {
  if (archives) return archives;
  throw new Refusal(
    'conflict',
    'This host has no temporary files, so it cannot export or import engagements',
  );
}

export function readmeOf({ code, name, created_at, parapet_version }: Manifest): string {
  return `Engagement ${quote(code)}, ${quote(name)}
Exported on ${created_at} by Parapet ${parapet_version}

Nothing here is encrypted or masked. Treat it as you treat the client's passwords.

manifest.json  The format's version, and how many rows each table has
rows/          The records, one JSON object on each line. A long table has several files
files/         Issued reports, attachments, working files, imported originals, scan output
               and the Word template. A row's "file" is its path here
missing/       If present, an empty entry for each file that the server had lost
SHA256SUMS     Check everything with: sha256sum -c SHA256SUMS

A column such as "finding_id" holds the "id" of a row in that table, and "attachment:7"
in Markdown is the row of "attachments" whose id is 7.

To load it into Parapet, import the .tar.gz file as it is: parapet-cli pentest import FILE
If only this folder is left, pack it again in the original order:
(cut -c67- SHA256SUMS; echo SHA256SUMS) | tr '\\n' '\\0' | tar -czf ../engagement.tar.gz --null -T -
`;
}
