import { replaceForbidden } from '../../formats/xml/characters.ts';
import type { Sql } from '../../platform/db.ts';
import type { FileStore } from '../../platform/file-store.ts';
import type { Caller } from '../operations/caller.ts';
import type { Pentest } from '../operations/pentest.ts';
import { type ClientReport, type ReportBlock, type SectionName, sectionNames } from './document.ts';
import { readFindings } from './finding-rows.ts';
import { markdownBlocks } from './markdown-blocks.ts';
import { appendixSection } from './sections/appendix.ts';
import { coverOf } from './sections/cover.ts';
import { findingsSection } from './sections/findings.ts';
import { methodSection } from './sections/method.ts';
import { chartSection, overviewSection } from './sections/overview.ts';
import { retestSection } from './sections/retest.ts';
import { scopeSection } from './sections/scope.ts';

const TITLES: Record<SectionName, string> = {
  executive_summary: 'Executive summary',
  severity_chart: 'Findings by severity',
  findings_overview: 'Overview of findings',
  retest: 'Changes since the last test',
  scope: 'Scope',
  method: 'Method and coverage',
  findings: 'Findings in detail',
  appendix: 'Appendix: hosts and ports',
};
const ON_A_NEW_PAGE: SectionName[] = ['scope', 'findings', 'appendix'];

// biome-ignore lint/suspicious/noControlCharactersInRegex: pasted terminal output has these
const TERMINAL_COLOUR = /\x1b\[[\d;]*m/g;

/** The same value, with every text in it fit to print. */
function printable<Value>(value: Value): Value {
  if (typeof value === 'string') return replaceForbidden(value.replace(TERMINAL_COLOUR, '')) as Value;
  if (Array.isArray(value)) return value.map(printable) as Value;
  if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, printable(inner)])) as Value;
}

/** What the handler of a GET is given. `sql` must not be a transaction, since files are read. */
export interface ReportCall {
  sql: Sql;
  host: { files: FileStore };
  caller: Caller;
  pentest: Pentest;
}

export async function loadReport({ sql, host, caller, pentest }: ReportCall): Promise<ClientReport> {
  const findings = await readFindings(sql, pentest.id);
  const { counts } = findings;
  const content: Record<SectionName, ReportBlock[]> = {
    executive_summary: markdownBlocks(pentest.executive_summary, 2),
    severity_chart: chartSection(findings),
    findings_overview: overviewSection(findings),
    retest: await retestSection(sql, caller, pentest),
    scope: await scopeSection(sql, pentest),
    method: await methodSection(sql, pentest.id, counts.total > 0),
    appendix: await appendixSection(sql, pentest.id),
    findings: await findingsSection(host.files, findings),
  };
  return printable({
    cover: coverOf(pentest, caller.org.name, pentest.retest_of !== null || findings.isRetest),
    counts,
    sections: sectionNames
      .filter((name) => content[name].length > 0)
      .map((name) => ({
        name,
        title: TITLES[name],
        startsPage: ON_A_NEW_PAGE.includes(name),
        blocks: content[name],
      })),
    fileName: `${pentest.code}-report`,
  });
}
