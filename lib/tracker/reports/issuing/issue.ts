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
import { type Draft, draftReport, htmlOf, wordOf } from '../draft.ts';
import { PDF_TYPE, pdfOf } from '../pdf/convert.ts';
import { remediationOf } from '../remediation/files.ts';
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
async function decodedForWord(draft: Draft): Promise<Draft> {
  const content = await withoutWebp(draft.content);
  const known = new Set(attachmentProblems(draft.content).map(({ basis }) => String(basis)));
  const lost = attachmentProblems(content).find(({ basis }) => !known.has(String(basis)));
  if (!lost) return { ...draft, content };
  const cause = `Word would lack ${placeName(lost.places[0])}. ${lost.message}`;
  throw new Refusal('conflict', `The report was not issued. ${cause}. Replace it with a PNG or a JPEG`);
}

function reportFile(
  { fileName }: Draft,
  format: MadeFile['format'],
  contentType: string,
  content: Blob,
): MadeFile {
  return { format, name: `${fileName}.${format}`, contentType, content };
}

async function checkAndRender(
  call: IssueCall,
): Promise<{ draft: Draft; problems: Problems; docx: Blob; others: MadeFile[] }> {
  const stamp = await findingsStamp(call);
  const draft = await withoutDamagedWebp(await draftReport(call, call.body.version));
  const problems = await findProblems(call, draft);
  await requireAllWaived(call, problems);
  // The list reads the findings again, and must not hold text that the checks have not seen.
  const lists = await remediationOf(call.sql, draft);
  if ((await findingsStamp(call)) !== stamp)
    throw new Refusal('conflict', 'A finding changed while the report was being checked; issue it again');
  const html = reportFile(
    draft,
    'html',
    'text/html; charset=utf-8',
    await new Response(htmlOf(draft)).blob(),
  );
  return { draft, problems, docx: await wordOf(await decodedForWord(draft)), others: [html, ...lists] };
}

/** Checks and renders one reading of the engagement, and stores its files. It holds no lock. */
export async function prepareReport(call: IssueCall & Preparation): Promise<PreparedReport> {
  const { db, host, caller, pentest, body, stageFile } = call;
  await requireFullAccess(db, caller, "issue a report, which is checked for other clients' details");
  await requireOriginalInSight(db, caller, pentest);
  await requireNewVersion(db, pentest.id, body.version);
  const { draft, problems, docx, others } = await documents.take(db, requesterOf(call), () =>
    checkAndRender(call),
  );
  const files = [reportFile(draft, 'docx', DOCX_TYPE, docx), ...others];
  const pdf = body.pdf && (await pdfOf({ ...host, db }, docx, requesterOf(call)));
  if (pdf) files.push(reportFile(draft, 'pdf', PDF_TYPE, pdf));
  return { problems, files: await stageFiles(files, body.version, stageFile) };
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
