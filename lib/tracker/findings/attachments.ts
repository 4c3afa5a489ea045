import { z } from 'zod';
import { integer, line, text } from '../../formats/input/fields.ts';
import { parseInput } from '../../formats/input/parse.ts';
import { readUpload } from '../../http/multipart.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { BYTES_TYPE, type StoredFile } from '../files/download.ts';
import type { Preparation } from '../operations/definition.ts';
import { CLIENT_READS, timestamp } from '../operations/fields.ts';
import {
  contains,
  listQuery,
  orderBy,
  type Page,
  searchText,
  selectPage,
  sortBy,
} from '../operations/lists.ts';
import { found } from '../operations/resources.ts';
import type { Author } from './author.ts';
import type { FindingRow } from './row.ts';

const MAX_NAME_LENGTH = 255;
const MAX_CAPTION_LENGTH = 2000;
const MAX_ATTACHMENTS_AT_ONCE = 500;

export const attachmentSchema = z
  .object({
    id: z.int(),
    finding_id: z.int(),
    name: z.string(),
    content_type: z.string(),
    size: z.int(),
    caption: z.string().nullable(),
    unmasked: z.boolean().describe('The report prints the secrets in its text'),
    created_at: timestamp,
  })
  .meta({ id: 'Attachment' });
type Attachment = z.output<typeof attachmentSchema>;

const caption = text(MAX_CAPTION_LENGTH).describe(CLIENT_READS);

export const attachmentFields = z.strictObject({
  name: line(MAX_NAME_LENGTH).optional(),
  caption: caption.optional(),
});

export const attachmentChanges = z.strictObject({ caption: caption.nullable() });

const attachmentChange = attachmentChanges.partial().extend({
  // An upload has no finding to be checked through, so `changeAttachments` checks this id.
  id: integer(1, Number.MAX_SAFE_INTEGER),
  delete: z.boolean().optional(),
});
export type AttachmentChange = z.output<typeof attachmentChange>;

export const attachmentsInput = z
  .array(attachmentChange)
  .max(MAX_ATTACHMENTS_AT_ONCE)
  .optional()
  .describe('Uploads to attach, and attachments to caption or delete. The others stay');

export const attachmentQuery = listQuery.extend({
  q: searchText,
  sort: sortBy(['created_at', 'name', 'size', 'id'], 'created_at'),
});

export type StagedAttachment = Pick<Attachment, 'name' | 'content_type' | 'size' | 'caption'> & {
  file_key: string;
};

function attachmentColumns(sql: Sql): Fragment {
  return sql`id, finding_id, name, content_type, size, caption, unmasked, created_at`;
}

/** Some clients send the whole path of the file. */
function baseName(path: string): string {
  const name = path.split(/[\\/]/).at(-1)?.trim() ?? '';
  return /^\.{0,2}$/.test(name) ? 'attachment' : name;
}

export async function stageAttachment(
  request: Request,
  maxBytes: number,
  stageFile: Preparation['stageFile'],
): Promise<StagedAttachment> {
  const { file, fields } = await readUpload(request, { bytes: maxBytes, setting: 'max_upload_bytes' });
  const given = { name: baseName(file.name ?? ''), ...fields };
  const { name = '', caption = null } = parseInput(attachmentFields, given, 'field');
  return {
    name: baseName(name),
    content_type: /^[\w.+-]{1,127}\/[\w.+-]{1,127}(?=\s*;|$)/.exec(file.type)?.[0] ?? BYTES_TYPE,
    size: file.size,
    caption,
    file_key: await stageFile(file),
  };
}

export async function addAttachment(
  sql: Sql,
  { key_id }: Author,
  { id, pentest_id }: FindingRow,
  staged: StagedAttachment,
): Promise<void> {
  await sql`insert into tracker_attachments ${sql({ ...staged, key_id, pentest_id, finding_id: id })}`;
}

export async function getAttachment(sql: Sql, findingId: number, id: number): Promise<Attachment> {
  const rows = await sql<Attachment[]>`
    select ${attachmentColumns(sql)} from tracker_attachments where id = ${id} and finding_id = ${findingId}`;
  return found(rows, 'attachment', id);
}

export async function getStoredAttachment(
  sql: Sql,
  findingId: number,
  { file_key }: StagedAttachment,
): Promise<Attachment> {
  const [attachment] = await sql<[Attachment]>`
    select ${attachmentColumns(sql)} from tracker_attachments where finding_id = ${findingId} and file_key = ${file_key}`;
  return attachment;
}

export function listAttachments(
  sql: Sql,
  findingId: number,
  query: z.output<typeof attachmentQuery>,
): Promise<Page<Attachment>> {
  return selectPage(sql, query, {
    columns: attachmentColumns(sql),
    from: sql`tracker_attachments`,
    where: [sql`finding_id = ${findingId}`, query.q && contains(sql, query.q, [sql`name`, sql`caption`])],
    order: orderBy(sql, query.sort, {
      created_at: [sql`id`],
      name: [sql`lower(name)`, sql`id`],
      size: [sql`size`, sql`id`],
      id: [sql`id`],
    }),
  });
}

export async function getAttachmentFile(sql: Sql, id: number): Promise<StoredFile> {
  const rows = await sql<StoredFile[]>`
    select file_key as key, name, size, content_type as "contentType" from tracker_attachments where id = ${id}`;
  return found(rows, 'attachment', id);
}
