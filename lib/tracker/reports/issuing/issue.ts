import { Refusal } from '../../../core/refusal.ts';
import { documents } from '../../../http/work-queues.ts';
import { isDelivered } from '../../findings/status-rules.ts';
import { requesterOf } from '../../operations/caller.ts';
import type { Call, Preparation } from '../../operations/definition.ts';
import { requireFullAccess } from '../../operations/visibility.ts';
import { withoutDamagedWebp } from '../checks/damaged-webp.ts';
import { findProblems } from '../checks/find.ts';
import { attachmentProblems } from '../checks/pictures.ts';
import { counted, type Problems } from '../checks/problem.ts';
import { placeName, toChecks, type Verdict } from '../checks/showing.ts';
import { withWaivers } from '../checks/waivers.ts';
import type { ReportCall } from '../content/read.ts';
import { type Draft, fileNameOf, htmlOf, withDraft, wordOf } from '../draft.ts';
import { PDF_TYPE, pdfOf, pdfProblem } from '../pdf/convert.ts';
import { remediationFiles } from '../remediation/files.ts';
import { offload, type WordCopy } from '../tasks.ts';
import type { ZipFile } from '../word/archive.ts';
import { DOCX_TYPE } from '../word/markup.ts';
import { withoutWebp } from '../word/without-webp.ts';
import { type MadeFile, type StagedFile, stageFiles } from './files.ts';
import type { IssuedReport, IssueInput } from './schemas.ts';
import { keepReport, requireNewVersion, requireOriginalInSight } from './service.ts';

const MAX_NAMED = 5;
const MAX_LISTED = 500;

type IssueCall = ReportCall & Pick<Call, 'host' | 'peer' | 'request'> & { body: IssueInput };

export interface PreparedReport {
  problems: Problems;
  files: StagedFile[];
}

async function requireAllWaived(
  { sql, caller, pentest, peer }: IssueCall,
  problems: Problems,
): Promise<Verdict[]> {
  const { standing, waived } = await withWaivers(sql, caller, pentest.id, problems);
  if (standing.length === 0) return waived;
  const checks = toChecks(standing.slice(0, MAX_LISTED), problems, peer.baseUrl);
  const named = checks.slice(0, MAX_NAMED).map(({ place, message }) => `${place}: ${message}`);
  if (standing.length > MAX_NAMED) named.push(`And ${standing.length - MAX_NAMED} more`);
  const advice = `Mend or waive ${counted(standing.length, 'check')} first`;
  throw new Refusal('conflict', ['The report was not issued', advice, ...named].join('. '), {}, { checks });
}

/** It changes with any change to a finding that the client gets. */
async function findingsStamp({ sql, pentest }: IssueCall): Promise<string> {
  const [{ stamp }] = await sql<[{ stamp: string }]>`
    select concat(count(*), ' ', max(updated_at)) as stamp
    from tracker_findings f where pentest_id = ${pentest.id} and ${isDelivered(sql)}`;
  return stamp;
}

/** Word gets WebP as PNG, which is larger, so it shows only now whether all pictures fit. */
async function decodedForWord(call: IssueCall, draft: Draft): Promise<Draft> {
  const decoded = await withoutWebp(call, draft);
  const known = new Set(attachmentProblems(draft.content).map(({ basis }) => String(basis)));
  const lost = attachmentProblems(decoded.content).find(({ basis }) => !known.has(String(basis)));
  if (!lost) return decoded;
  const cause = `Word would lack ${placeName(lost.places[0])}. ${lost.message}`;
  throw new Refusal('conflict', `The report was not issued. ${cause}. Replace it with a PNG or a JPEG`);
}

function reportFile(
  { pentest }: IssueCall,
  format: MadeFile['format'],
  contentType: string,
  content: MadeFile['content'],
): MadeFile {
  return { format, name: `${fileNameOf(pentest)}.${format}`, contentType, content };
}

interface Rendered extends PreparedReport {
  /** For the PDF, if there is to be one. */
  unlinked: ZipFile | undefined;
}

async function checkAndRender(call: IssueCall & Preparation, read: Draft, stamp: string): Promise<Rendered> {
  const draft = await withoutDamagedWebp(call, read);
  const template = await offload(call, 'summarizeTemplate', draft.template);
  const problems = await findProblems(call, { content: draft.content, template });
  await requireAllWaived(call, problems);
  // The list reads the findings again, as the report's limits may cut a draft. It must not hold unchecked text.
  const lists = await remediationFiles(call, template, ['xlsx', 'csv']);
  if ((await findingsStamp(call)) !== stamp)
    throw new Refusal('conflict', 'A finding changed while the report was being checked; issue it again');
  const forPdf: WordCopy[] = call.body.pdf && !(await pdfProblem(call.host)) ? ['unlinked'] : [];
  const [docx, unlinked] = await wordOf(call, await decodedForWord(call, draft), 'whole', ...forPdf);
  const files = [
    reportFile(call, 'docx', DOCX_TYPE, docx),
    reportFile(call, 'html', 'text/html; charset=utf-8', await htmlOf(call, draft)),
    ...lists,
  ];
  return { problems, unlinked, files: await stageFiles(files, call.body.version, call.stageFile) };
}

/** Checks and renders one reading of the engagement, and stores its files. It holds no lock. */
export async function prepareReport(call: IssueCall & Preparation): Promise<PreparedReport> {
  const { db, host, caller, pentest, body, stageFile } = call;
  await requireFullAccess(db, caller, "issue a report, which is checked for other clients' details");
  await requireOriginalInSight(db, caller, pentest);
  await requireNewVersion(db, pentest.id, body.version);
  const { problems, files, unlinked } = await documents.take(db, requesterOf(call), async () => {
    const stamp = await findingsStamp(call);
    return withDraft(call, (draft) => checkAndRender(call, draft, stamp), body.version);
  });
  const pdf = unlinked && (await pdfOf({ ...host, db }, requesterOf(call), async () => unlinked));
  if (pdf)
    files.push(...(await stageFiles([reportFile(call, 'pdf', PDF_TYPE, pdf)], body.version, stageFile)));
  return { problems, files };
}

/** Meanwhile a colleague may have taken the version, or withdrawn a waiver. */
export async function issueReport(
  call: IssueCall,
  { problems, files }: PreparedReport,
): Promise<IssuedReport> {
  const { sql, caller, pentest, body } = call;
  await requireNewVersion(sql, pentest.id, body.version);
  const waived = await requireAllWaived(call, problems);
  const report = { pentest_id: pentest.id, version: body.version, issued_by: caller.user.username };
  return keepReport(sql, report, waived, files);
}
