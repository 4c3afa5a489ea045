import type { Sql } from '../../platform/db.ts';
import { scoreVector } from '../findings/cvss/score.ts';
import { reserveRefs } from '../findings/refs.ts';
import { type Finding, MAX_LOCATIONS } from '../findings/schemas.ts';
import { type Severity, severities } from '../findings/severity.ts';
import type { WriteCounts } from '../ports/record.ts';
import { joinParts } from './readers/results/markdown.ts';
import { hostOf } from './readers/results/places.ts';
import type { ReportedFinding } from './report.ts';

const RULES_PER_BATCH = 200;

export interface FindingOrigin {
  pentestId: number;
  /** The tool. */
  source: string;
  importer: string;
}

/** All the results of one rule, the most severe first. */
type Results = [ReportedFinding, ...ReportedFinding[]];

interface Known extends Pick<Finding, 'id' | 'ref' | 'status' | 'severity' | 'locations' | 'reproduction'> {
  rule: string;
  imported_locations: string[];
  rating_edited: boolean;
  reproduction_edited: boolean;
}

const rank = (severity: Severity): number => severities.indexOf(severity);

function groupByRule(findings: ReportedFinding[]): Results[] {
  const groups = new Map<string, Results>();
  for (const finding of findings.toSorted((a, b) => rank(b.severity) - rank(a.severity))) {
    const group = groups.get(finding.rule);
    if (group) group.push(finding);
    else groups.set(finding.rule, [finding]);
  }
  return [...groups.values()];
}

function locationsOf(results: Results): string[] {
  return [...new Set(results.flatMap((result) => result.locations))];
}

function withinLimit(ref: string, locations: string[], warnings: string[]): string[] {
  if (locations.length > MAX_LOCATIONS)
    warnings.push(`${ref} lists only the first ${MAX_LOCATIONS} of its ${locations.length} locations`);
  return locations.slice(0, MAX_LOCATIONS);
}

function ratingOf(results: Results): Pick<Finding, 'severity' | 'cvss_vector' | 'cvss_score'> {
  const { severity } = results[0];
  const vector = results.find((result) => result.severity === severity && result.cvssVector)?.cvssVector;
  return { severity, cvss_vector: vector ?? null, cvss_score: vector ? scoreVector(vector).score : null };
}

function toDraft(results: Results, ref: string, warnings: string[]): object {
  const locations = withinLimit(ref, locationsOf(results), warnings);
  const joined = (name: 'description' | 'impact' | 'reproduction' | 'remediation'): string | null =>
    joinParts(results.map((result) => result[name])) || null;
  const references = results.flatMap((result) => result.references ?? []);
  return {
    ref,
    rule: results[0].rule,
    title: results[0].title,
    ...ratingOf(results),
    affected_asset: hostOf(locations[0] ?? ''),
    locations,
    cwe: results.find((result) => result.cwe)?.cwe,
    description: joined('description'),
    impact: joined('impact'),
    reproduction: joined('reproduction'),
    remediation: joined('remediation'),
    references: joinParts(references, '\n') || null,
  };
}

async function createDrafts(
  sql: Sql,
  { pentestId, source, importer }: FindingOrigin,
  groups: Results[],
  warnings: string[],
): Promise<void> {
  const refs = await reserveRefs(sql, pentestId, groups.length);
  const drafts = groups.map((results, index) => toDraft(results, refs[index] as string, warnings));
  await sql`
    with given as (
      select * from json_to_recordset(${JSON.stringify(drafts)}::text::json) as n (
        ref text, rule text, title text, severity text, cvss_vector text, cvss_score float8, affected_asset text,
        locations text[], cwe text, description text, impact text, reproduction text, remediation text, "references" text)
    ), created as (
      insert into tracker_findings (
        pentest_id, status, source, created_by, ref, title, severity, cvss_vector, cvss_score, affected_asset,
        locations, cwe, description, impact, reproduction, remediation, "references")
      select ${pentestId}, 'draft', ${source}, ${importer}, ref, title, severity, cvss_vector, cvss_score,
        affected_asset, locations, cwe, description, impact, reproduction, remediation, "references"
      from given returning id, ref
    )
    insert into tracker_imported_findings (finding_id, pentest_id, source, rule, locations, severity, cvss_vector, reproduction_md5)
    select id, ${pentestId}, ${source}, rule, locations, severity, cvss_vector, md5(reproduction)
    from created join given using (ref)`;
}

/** What a later report adds to a finding, if anything. A location that a person removed does not return. */
function toChange(known: Known, results: Results, warnings: string[]): object | undefined {
  const seen = new Set([...known.imported_locations, ...known.locations]);
  const unseen = locationsOf(results).filter((location) => !seen.has(location));
  const added = new Set(
    withinLimit(known.ref, [...known.locations, ...unseen], warnings).slice(known.locations.length),
  );
  const rises =
    known.status === 'draft' && !known.rating_edited && rank(results[0].severity) > rank(known.severity);
  if (added.size === 0 && !rises) return undefined;
  const newEvidence = results
    .filter((result) => result.locations.some((location) => added.has(location)))
    .map((result) => result.reproduction);
  return {
    id: known.id,
    added: [...added],
    ...(rises && ratingOf(results)),
    reproduction:
      (!known.reproduction_edited && joinParts([known.reproduction ?? '', ...newEvidence])) || null,
  };
}

async function applyChanges(sql: Sql, changes: object[]): Promise<void> {
  await sql`
    with given as (
      select * from json_to_recordset(${JSON.stringify(changes)}::text::json)
        as n (id bigint, added text[], severity text, cvss_vector text, cvss_score float8, reproduction text)
    ), remembered as (
      update tracker_imported_findings i set locations = i.locations || n.added,
        severity = coalesce(n.severity, i.severity),
        cvss_vector = case when n.severity is null then i.cvss_vector else n.cvss_vector end,
        reproduction_md5 = coalesce(md5(n.reproduction), i.reproduction_md5)
      from given n where i.finding_id = n.id
    )
    update tracker_findings f set locations = f.locations || n.added,
      severity = coalesce(n.severity, f.severity),
      cvss_vector = case when n.severity is null then f.cvss_vector else n.cvss_vector end,
      cvss_score = case when n.severity is null then f.cvss_score else n.cvss_score end,
      reproduction = coalesce(n.reproduction, f.reproduction), updated_at = clock_timestamp()
    from given n where f.id = n.id`;
}

async function loadKnown(sql: Sql, origin: FindingOrigin, groups: Results[]): Promise<Map<string, Known>> {
  const rows = await sql<Known[]>`
    select f.id, f.ref, f.status, f.severity, f.locations, f.reproduction, i.rule, i.locations as imported_locations,
      (f.severity, f.cvss_vector) is distinct from (i.severity, i.cvss_vector) as rating_edited,
      md5(f.reproduction) is distinct from i.reproduction_md5 as reproduction_edited
    from tracker_imported_findings i join tracker_findings f on f.id = i.finding_id
    where i.pentest_id = ${origin.pentestId} and i.source = ${origin.source}
      and i.rule = any(${groups.map(([{ rule }]) => rule)}::text[])`;
  return new Map(rows.map((row) => [row.rule, row]));
}

/** Writes one draft for each rule that is new to the engagement, and adds to those that it knows. */
export async function writeFindings(
  sql: Sql,
  origin: FindingOrigin,
  findings: ReportedFinding[],
): Promise<WriteCounts & { warnings: string[] }> {
  const written = { created: 0, updated: 0, warnings: [] as string[] };
  const groups = groupByRule(findings);
  for (let start = 0; start < groups.length; start += RULES_PER_BATCH) {
    const batch = groups.slice(start, start + RULES_PER_BATCH);
    const knownByRule = await loadKnown(sql, origin, batch);
    const unknown = batch.filter(([{ rule }]) => !knownByRule.has(rule));
    const changes = batch.flatMap((results) => {
      const known = knownByRule.get(results[0].rule);
      if (known?.status === 'fixed')
        written.warnings.push(`${known.ref} is marked fixed, but this report lists it`);
      return (known && toChange(known, results, written.warnings)) ?? [];
    });
    if (unknown.length > 0) await createDrafts(sql, origin, unknown, written.warnings);
    if (changes.length > 0) await applyChanges(sql, changes);
    written.created += unknown.length;
    written.updated += changes.length;
  }
  return written;
}
