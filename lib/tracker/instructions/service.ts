import { z } from 'zod';
import { text } from '../../formats/input/fields.ts';
import type { Sql } from '../../platform/db.ts';
import { found } from '../operations/resources.ts';
import { DEFAULT_INSTRUCTIONS } from './default-text.ts';

const MAX_INSTRUCTIONS_LENGTH = 100_000;

export const instructionsSchema = z
  .object({ content: z.string(), source: z.enum(['pentest', 'org', 'default']) })
  .meta({ id: 'Instructions' });
export type Instructions = z.output<typeof instructionsSchema>;

export const instructionsInput = z.strictObject({
  // A blank text would leave an agent with no rules at all.
  content: text(MAX_INSTRUCTIONS_LENGTH)
    .refine((content) => content.trim() !== '', 'must not be blank; DELETE resets the instructions')
    .nullable(),
});

/** The nearest text that is set: the engagement's, the organization's, or the default. */
export async function getInstructions(
  sql: Sql,
  orgId: number,
  pentestId: number | null = null,
): Promise<Instructions> {
  const rows = await sql<{ pentest: string | null; org: string | null }[]>`
    select instructions as org, (select instructions from tracker_pentests where id = ${pentestId}) as pentest
    from tracker_orgs where id = ${orgId}`;
  const { pentest, org } = found(rows, 'org', orgId);
  if (pentest !== null) return { content: pentest, source: 'pentest' };
  if (org !== null) return { content: org, source: 'org' };
  return { content: DEFAULT_INSTRUCTIONS, source: 'default' };
}

export async function setOrgInstructions(sql: Sql, id: number, content: string | null): Promise<void> {
  await sql`update tracker_orgs set instructions = ${content} where id = ${id}`;
}

export async function setPentestInstructions(sql: Sql, id: number, content: string | null): Promise<void> {
  await sql`update tracker_pentests set instructions = ${content}, updated_at = clock_timestamp() where id = ${id}`;
}
