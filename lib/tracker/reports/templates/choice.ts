import type { Sql } from '../../../platform/db.ts';
import type { FileStore } from '../../../platform/file-store.ts';
import { contentOf } from '../../files/download.ts';
import type { Caller } from '../../operations/caller.ts';
import { found } from '../../operations/resources.ts';
import { isInUse } from '../../operations/template-in-use.ts';
import { hasFullAccess } from '../../operations/visibility.ts';
import { type PdfHost, pdfProblem } from '../pdf/convert.ts';
import type { TemplateFile } from '../word/template-file.ts';
import type { Choice, TemplateChoice } from './schemas.ts';
import { findTemplateFile } from './service.ts';

interface OfEngagement<Host> {
  sql: Sql;
  host: Host;
  pentest: { id: number };
}

export async function describeChoice({
  sql,
  host,
  pentest,
  caller,
}: OfEngagement<Omit<PdfHost, 'db'>> & { caller: Caller }): Promise<TemplateChoice> {
  // A template may be named after another client.
  const mayList = await hasFullAccess(sql, caller);
  const rows = await sql<Omit<TemplateChoice, 'pdf_problem'>[]>`
    select report_template_id as template_id, standard_template as standard,
      (select name from tracker_report_templates t where ${isInUse(sql)}) as name,
      (select coalesce(json_agg(
          json_build_object('id', id, 'name', name, 'is_default', is_default) order by lower(name)), '[]')
        from tracker_report_templates t where t.org_id = p.org_id and (${mayList} or ${isInUse(sql)})) as templates
    from tracker_pentests p where id = ${pentest.id}`;
  return { ...found(rows, 'pentest', pentest.id), pdf_problem: await pdfProblem(host) };
}

export async function pickTemplate(
  sql: Sql,
  caller: Caller,
  pentestId: number,
  { template_id, standard }: Choice,
): Promise<void> {
  if (template_id) {
    // Deleting a template locks the organization, and this change only the engagement.
    const held = await sql`
      select from tracker_report_templates t where id = ${template_id} and (${await hasFullAccess(sql, caller)}
        or exists (select from tracker_pentests p where p.id = ${pentestId} and ${isInUse(sql)})) for key share`;
    found(held, 'template', template_id);
  }
  await sql`
    update tracker_pentests
    set report_template_id = ${template_id}, standard_template = ${standard}, updated_at = clock_timestamp()
    where id = ${pentestId}`;
}

/** The one that the engagement picked, or else the organization's default, or else the standard one. */
export async function loadTemplate({
  sql,
  host,
  pentest,
}: OfEngagement<{ files: FileStore }>): Promise<TemplateFile> {
  const file = await findTemplateFile(
    sql,
    sql`exists (select from tracker_pentests p where p.id = ${pentest.id} and ${isInUse(sql)})`,
  );
  return file ? new Uint8Array(await new Response(await contentOf(host.files, file)).arrayBuffer()) : null;
}
