import { quote, Refusal } from '../../../core/refusal.ts';
import type { ArchiveHost } from '../../../platform/archive-host.ts';
import type { Sql } from '../../../platform/db.ts';
import { assignUser } from '../../assignments/assign.ts';
import { freeCode, getPentest } from '../../engagements/service.ts';
import type { Caller } from '../../operations/caller.ts';
import type { Pentest } from '../../operations/pentest.ts';
import { placeFields } from './fields.ts';
import { loadRows } from './load-rows.ts';
import type { Received } from './receive.ts';
import { NewIds } from './renumbering.ts';
import { settle } from './settle.ts';
import { chooseTemplate } from './template.ts';

/** Leaves room in a code for a number. */
const MAX_STEM_LENGTH = 58;

async function chooseCode(
  sql: Sql,
  orgId: number,
  archived: string,
  wanted: string | undefined,
): Promise<string> {
  const code = wanted ?? archived;
  if ((await freeCode(sql, orgId, code)) === code) return code;
  if (wanted) throw new Refusal('conflict', `The code ${quote(wanted)} is taken by another engagement`);
  return freeCode(sql, orgId, [...archived].slice(0, MAX_STEM_LENGTH).join(''));
}

/** Call it in a transaction that has locked the organization. */
export async function importEngagement(
  sql: Sql,
  host: ArchiveHost,
  caller: Caller,
  received: Received,
  wantedCode: string | undefined,
): Promise<Pentest & { notes: string[] }> {
  const { org, user } = caller;
  const { contents, template } = received;
  const archived = contents.pentest as NonNullable<typeof contents.pentest>;
  const notes = ['Scans are paused. Read the scope before you resume them'];
  const code = await chooseCode(sql, org.id, archived.code, wantedCode);
  if (!wantedCode && code !== archived.code)
    notes.push(`The code ${archived.code} is taken, so this is ${code}. Its findings keep their refs`);
  const missing = contents.countFiles('missing');
  if (missing > 0) notes.push(`Files that were lost before the export, and have no content: ${missing}`);

  const fields = await placeFields(sql, org.id, contents.fields, template?.content.placeholders ?? [], notes);
  const own = { code, ...(await chooseTemplate(sql, caller, template, archived.standard_template, notes)) };
  const ids = new NewIds(contents, fields);
  await ids.reserve(sql);
  const pentestId = ids.id('pentests', archived.id);
  const pending = await loadRows(sql, host, received, ids, { orgId: org.id, pentestId, own });
  await settle(sql, pentestId, pending, notes);
  if (archived.restricted) await assignUser(sql, pentestId, user.id);
  return { ...(await getPentest(sql, pentestId)), notes };
}
