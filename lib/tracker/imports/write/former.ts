// Findings stored by 0.1.0 have another rule or location for some results than today's readers give. Those
// results are mapped to the stored ones, so that importing a report again creates no duplicates.
import { addTo, groupBy } from '../../../core/grouping.ts';
import { plannerFence } from '../../../db/planner.ts';
import { prose } from '../read/results/markdown.ts';
import type { ReportedFinding } from '../scanner-report.ts';
import type { Results } from './rules.ts';
import type { ImportState } from './session.ts';

export interface Stored {
  rule: string;
  title: string;
  reproduction: string | null;
  written: boolean;
  locations: Set<string | null>;
}

export async function loadStored(
  { sql, pentestId, source }: ImportState,
  rules: string[],
): Promise<Map<string, Stored[]>> {
  const rows = await sql<(Omit<Stored, 'locations'> & { locations: (string | null)[] })[]>`
    select rule, title, reproduction, written,
      array(select location from tracker_occurrences where finding_id = r.finding_id) as locations
    from tracker_finding_rules r, lateral (select * from tracker_findings where id = r.origin_id ${plannerFence(sql)}) f
    where r.pentest_id = ${pentestId} and r.source = ${source} and rule = any(${rules}::text[])`;
  const stored = rows.map((row) => ({ ...row, locations: new Set(row.locations) }));
  return groupBy(stored, 'rule');
}

/** The rules that a finding of their former, wider rule stands for: those it names, or else those at its places. */
function rulesHeldBy({ title, reproduction, written, locations }: Stored, candidates: Results[]): Results[] {
  const paragraphs = new Set(reproduction?.toLowerCase().split('\n\n'));
  const named = candidates.filter(
    ([first]) =>
      first.title.toLowerCase() === title.toLowerCase() || paragraphs.has(prose(first.title).toLowerCase()),
  );
  if (named.length > 0 || !written) return named;
  return candidates.filter((results) => results.some(({ location }) => locations.has(location)));
}

export async function asStored(
  session: ImportState,
  findings: ReportedFinding[],
): Promise<ReportedFinding[]> {
  const changed = findings.filter(({ former }) => former?.rule || former?.location);
  if (changed.length === 0) return findings;
  const stored = await loadStored(session, [
    ...new Set(changed.flatMap(({ rule, former }) => [rule, former?.rule ?? rule])),
  ]);
  const [isSameFile] =
    await session.sql`select from tracker_imports where id = ${session.importId} and not traced`;

  const byFormerRule = new Map<string, Results[]>();
  for (const [rule, results] of groupBy(changed, 'rule')) {
    const former = results[0].former?.rule;
    if (former && !stored.has(rule)) addTo(byFormerRule, former, results);
  }
  const formerRules = new Map<string, string>();
  for (const [former, candidates] of byFormerRule)
    for (const finding of stored.get(former) ?? [])
      for (const [{ rule }] of isSameFile ? candidates : rulesHeldBy(finding, candidates))
        formerRules.set(rule, former);

  return findings.map((finding) => {
    const rule = formerRules.get(finding.rule) ?? finding.rule;
    const location = finding.former?.location;
    const isThere = location && stored.get(rule)?.some(({ locations }) => locations.has(location));
    return { ...finding, rule, location: isThere ? location : finding.location };
  });
}
