import type { Sql } from '../../../platform/db.ts';
import type { FileStore } from '../../../platform/file-store.ts';
import type { Threads } from '../../../platform/threads.ts';
import { readFields } from '../../fields/definitions.ts';
import type { CustomField } from '../../fields/schemas.ts';
import type { Caller } from '../../operations/caller.ts';
import type { Pentest } from '../../operations/pentest.ts';
import { printableInSlices } from '../printable.ts';
import { type Comparison, readComparison } from './comparison.ts';
import { maskedDescription } from './description.ts';
import type { EvidenceReader } from './evidence.ts';
import { type ReportFindings, readFindings } from './findings.ts';
import { type Inventory, readInventory } from './hosts.ts';
import type { Listed } from './listed.ts';
import { type Method, readMethod, readTeam } from './method.ts';
import { readTargets, type Target } from './scope.ts';

/** All that a report may print, in no language or layout. No text in it holds a character that XML forbids. */
export interface ReportContent extends Inventory {
  pentest: Pentest;
  /** Who did the test. */
  organization: string;
  team: string[];
  /** Empty unless the report is being issued. */
  version: string;
  /** Today where the engagement is, such as 2026-03-03. */
  date: string;
  /** The definitions, in order. The values are in `pentest.fields` and in each finding's `fields`. */
  customFields: CustomField[];
  findings: ReportFindings;
  inScope: Listed<Target>;
  outOfScope: Listed<Target>;
  method: Method;
  comparison: Comparison | null;
}

/** What the handler of a GET is given. `sql` must not be a transaction, since files are read. */
export interface ReportCall {
  sql: Sql;
  host: { files: FileStore; threads?: Threads };
  request: Request;
  caller: Caller;
  pentest: Pentest;
}

export async function readContent(
  call: ReportCall,
  evidence: EvidenceReader,
  version: string,
): Promise<ReportContent> {
  const { sql, caller, pentest, request } = call;
  const content = {
    pentest: { ...pentest, description: maskedDescription(pentest.description) },
    organization: caller.org.name,
    team: await readTeam(sql, pentest.id),
    version,
    // Swedish writes dates as ISO 8601 does.
    date: new Date().toLocaleDateString('sv', { timeZone: pentest.time_zone }),
    customFields: await readFields(sql, caller.org.id),
    inScope: await readTargets(sql, pentest.id, 'in_scope'),
    outOfScope: await readTargets(sql, pentest.id, 'out_of_scope'),
    method: await readMethod(sql, pentest.id),
    comparison: await readComparison(sql, caller, pentest),
    ...(await readInventory(call, pentest.id)),
    findings: await readFindings(call, evidence, pentest.id),
  };
  return printableInSlices(content, request.signal);
}
