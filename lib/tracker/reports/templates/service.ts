import { quote, Refusal } from '../../../core/refusal.ts';
import { whenTaken } from '../../../db/errors.ts';
import type { Fragment, Sql } from '../../../platform/db.ts';
import type { StoredFile } from '../../files/download.ts';
import type { Caller } from '../../operations/caller.ts';
import { found } from '../../operations/resources.ts';
import { isInUse } from '../../operations/template-in-use.ts';
import { visiblePentests } from '../../operations/visibility.ts';
import { DOCX_TYPE } from '../word/markup.ts';
import { templateWarnings } from '../word/placeholders.ts';
import { MAX_TEMPLATES, type TemplateChanges, type WordTemplate } from './schemas.ts';
import type { StagedTemplate } from './upload.ts';

const MAX_NAMED_ENGAGEMENTS = 10;

function usage(sql: Sql, caller: Caller, condition: Fragment): Fragment {
  return sql`(
    select json_build_object(
      'total', count(*),
      'codes', coalesce((array_agg(code order by p.id desc))[1:${MAX_NAMED_ENGAGEMENTS}::int], '{}'))
    from tracker_pentests p where ${condition} and p.id in ${visiblePentests(sql, caller)})`;
}

async function selectTemplates(sql: Sql, caller: Caller, condition: Fragment): Promise<WordTemplate[]> {
  const rows = await sql<Omit<WordTemplate, 'warnings'>[]>`
    select id, name, size, is_default, placeholders, ${usage(sql, caller, isInUse(sql))} as used_by, uploaded_at
    from tracker_report_templates t where ${condition} order by lower(name)`;
  return rows.map((row) => ({ ...row, warnings: templateWarnings(row.placeholders) }));
}

export function listTemplates(sql: Sql, caller: Caller): Promise<WordTemplate[]> {
  return selectTemplates(sql, caller, sql`org_id = ${caller.org.id}`);
}

export async function getTemplate(sql: Sql, caller: Caller, id: number): Promise<WordTemplate> {
  return found(await selectTemplates(sql, caller, sql`id = ${id}`), 'template', id);
}

export async function findDefaultTemplate(sql: Sql, caller: Caller): Promise<WordTemplate | undefined> {
  return (await selectTemplates(sql, caller, sql`org_id = ${caller.org.id} and is_default`))[0];
}

/** The file of the template `t` that meets the condition. */
export async function findTemplateFile(sql: Sql, condition: Fragment): Promise<StoredFile | undefined> {
  const [file] = await sql<Omit<StoredFile, 'contentType'>[]>`
    select file_key as key, name, size from tracker_report_templates t where ${condition}`;
  if (!file) return undefined;
  return { ...file, name: file.name.replace(/(?<!\.do[ct]x)$/i, '.docx'), contentType: DOCX_TYPE };
}

function whenNameTaken(name: string): (error: unknown) => never {
  return whenTaken(`The name ${quote(name)} is taken by another template`);
}

export async function updateTemplate(
  sql: Sql,
  caller: Caller,
  id: number,
  changes: TemplateChanges,
): Promise<WordTemplate> {
  if (changes.is_default) {
    await sql`
      update tracker_report_templates set is_default = false
      where is_default and org_id = (select org_id from tracker_report_templates where id = ${id})`;
  }
  if (Object.keys(changes).length > 0) {
    await sql`update tracker_report_templates set ${sql(changes)} where id = ${id}`.catch(
      whenNameTaken(changes.name ?? ''),
    );
  }
  return getTemplate(sql, caller, id);
}

export async function addTemplate(
  sql: Sql,
  caller: Caller,
  { name, content, given }: StagedTemplate,
): Promise<WordTemplate> {
  const orgId = caller.org.id;
  const [{ count }] = await sql<[{ count: number }]>`
    select count(*) from tracker_report_templates where org_id = ${orgId}`;
  if (count >= MAX_TEMPLATES)
    throw new Refusal('conflict', `An organization may keep ${MAX_TEMPLATES} templates; delete one first`);
  const [{ id }] = await sql<[{ id: number }]>`
    insert into tracker_report_templates ${sql({ ...content, name, org_id: orgId })} returning id`.catch(
    whenNameTaken(name),
  );
  return updateTemplate(sql, caller, id, given);
}

/** The engagements that use it go on doing so. */
export async function replaceTemplate(
  sql: Sql,
  caller: Caller,
  id: number,
  { content, given }: StagedTemplate,
): Promise<WordTemplate> {
  await sql`update tracker_report_templates set ${sql(content)}, uploaded_at = now() where id = ${id}`;
  return updateTemplate(sql, caller, id, given);
}

/** `spared` says whose reports must not change: every engagement's, those that picked it, or nobody's. */
export async function deleteTemplate(
  sql: Sql,
  caller: Caller,
  id: number,
  spared: 'all' | 'picked' | 'none',
): Promise<void> {
  // Waits for any engagement that is picking it.
  await sql`select from tracker_report_templates where id = ${id} for update`;
  const condition = { all: isInUse(sql), picked: sql`p.report_template_id = t.id`, none: sql`false` }[spared];
  const [{ name, used_by, is_used }] = await sql<
    [Pick<WordTemplate, 'name' | 'used_by'> & { is_used: boolean }]
  >`
    select name, ${usage(sql, caller, condition)} as used_by,
      exists (select from tracker_pentests p where ${condition}) as is_used
    from tracker_report_templates t where id = ${id}`;
  if (used_by.total > 0) {
    const more = used_by.total - used_by.codes.length;
    const users = used_by.codes.join(', ') + (more > 0 ? ` and ${more} more` : '');
    throw new Refusal(
      'conflict',
      `The template ${quote(name)} is used by ${users}. Pick another for them, or delete template ${id} with force`,
    );
  }
  if (is_used)
    throw new Refusal(
      'conflict',
      `The template ${quote(name)} is still needed. Ask an owner, or delete template ${id} with force`,
    );
  await sql`delete from tracker_report_templates where id = ${id}`;
}
