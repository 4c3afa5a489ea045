// Evidence that is uploaded ahead of a save, so that a finding and its files change in one transaction.
import type { z } from 'zod';
import { Refusal } from '../../core/refusal.ts';
import type { Sql } from '../../platform/db.ts';
import { attachmentSchema, type StagedAttachment } from './attachments.ts';
import type { Author } from './author.ts';
import type { FindingRow } from './row.ts';

const KEPT_HOURS = 24;

export const uploadSchema = attachmentSchema.omit({ finding_id: true }).meta({ id: 'Upload' });

export async function addUpload(
  sql: Sql,
  { user_id, key_id }: Author,
  pentest_id: number,
  staged: StagedAttachment,
): Promise<z.output<typeof uploadSchema>> {
  const [upload] = await sql<[z.output<typeof uploadSchema>]>`
    insert into tracker_attachments ${sql({ ...staged, user_id, key_id, pentest_id })}
    returning id, name, content_type, size, caption, created_at`;
  return upload;
}

/** Attaches one of the author's own uploads, and gives its name. */
export async function claimUpload(
  sql: Sql,
  { user_id, key_id }: Author,
  finding: FindingRow,
  { id, caption }: { id: number; caption?: string | null },
): Promise<string> {
  const [upload] = await sql<{ name: string }[]>`
    update tracker_attachments set ${sql({ finding_id: finding.id, ...(caption !== undefined && { caption }) })}
    where id = ${id} and finding_id is null and pentest_id = ${finding.pentest_id}
      and user_id = ${user_id} and key_id is not distinct from ${key_id}
    returning name`;
  if (upload) return upload.name;
  throw new Refusal(
    'not_found',
    `Attachment ${id} was not found on this finding, or among your uploads of the last ${KEPT_HOURS} hours`,
  );
}

export async function forgetOldUploads(sql: Sql): Promise<void> {
  await sql`
    delete from tracker_attachments where finding_id is null and created_at < now() - ${KEPT_HOURS} * interval '1 hour'`;
}
