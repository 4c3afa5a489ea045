import type { ArchiveEntry } from '../../../archive/tar.ts';
import { quote, Refusal, tooLarge } from '../../../core/refusal.ts';
import { webStreamOf } from '../../../core/streams.ts';
import type { Sql } from '../../../platform/db.ts';
import type { Caller } from '../../operations/caller.ts';
import { offload } from '../../reports/tasks.ts';
import { addTemplate, findDefaultTemplate, listTemplates } from '../../reports/templates/service.ts';
import { MAX_TEMPLATE_BYTES, type StagedTemplate } from '../../reports/templates/upload.ts';
import type { Receiving } from './receive.ts';
import { wrongArchive } from './rows.ts';

export interface ReceivedTemplate extends StagedTemplate {
  /** The key of a template of the organization's that has the same bytes. */
  sameKey: string | undefined;
}

async function findSame({ db, host, caller }: Receiving, bytes: Uint8Array): Promise<string | undefined> {
  const candidates = await db<{ file_key: string }[]>`
    select file_key from tracker_report_templates where org_id = ${caller.org.id} and size = ${bytes.length} order by id`;
  for (const { file_key } of candidates) {
    const stored = new Uint8Array(await new Response(await host.files.get(file_key)).arrayBuffer());
    if (stored.length === bytes.length && stored.every((byte, at) => byte === bytes[at])) return file_key;
  }
  return undefined;
}

async function namesIn(call: Receiving, bytes: Uint8Array<ArrayBuffer>): Promise<string[]> {
  try {
    return (await offload(call, 'summarizeTemplate', bytes)).names;
  } catch (error) {
    throw error instanceof Refusal
      ? wrongArchive(`its Word template cannot be used (${error.message})`)
      : error;
  }
}

export async function receiveTemplate(
  call: Receiving,
  name: string,
  { size, content }: ArchiveEntry,
): Promise<ReceivedTemplate> {
  if (size > MAX_TEMPLATE_BYTES) throw tooLarge("The archive's Word template", { bytes: MAX_TEMPLATE_BYTES });
  const bytes = new Uint8Array(await new Response(webStreamOf(content)).arrayBuffer());
  const placeholders = await namesIn(call, bytes);
  const sameKey = await findSame(call, bytes);
  const file_key = await call.stageFile(new Blob([bytes]));
  return { name, given: {}, content: { size, placeholders, file_key }, sameKey };
}

async function keepTemplate(
  sql: Sql,
  caller: Caller,
  template: ReceivedTemplate,
  notes: string[],
): Promise<number> {
  const [same] = await sql<{ id: number }[]>`
    select id from tracker_report_templates where org_id = ${caller.org.id} and file_key = ${template.sameKey ?? null}`;
  if (same) return same.id;
  const taken = new Set((await listTemplates(sql, caller)).map(({ name }) => name.toLowerCase()));
  let { name } = template;
  for (let number = 2; taken.has(name.toLowerCase()); number++) name = `${template.name} (${number})`;
  notes.push(`Added the Word template ${quote(name)}`);
  return (await addTemplate(sql, caller, { ...template, name })).id;
}

/** The engagement's columns that keep its report as it was, whatever this organization's default is. */
export async function chooseTemplate(
  sql: Sql,
  caller: Caller,
  template: ReceivedTemplate | undefined,
  wasStandard: boolean,
  notes: string[],
): Promise<{ report_template_id: number | null; standard_template: boolean }> {
  if (template)
    return { report_template_id: await keepTemplate(sql, caller, template, notes), standard_template: false };
  return {
    report_template_id: null,
    standard_template: wasStandard || Boolean(await findDefaultTemplate(sql, caller)),
  };
}
