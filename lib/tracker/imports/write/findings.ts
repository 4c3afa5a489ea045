import { addTo, groupBy } from '../../../core/grouping.ts';
import { plannerFence } from '../../../db/planner.ts';
import { type Rewrite, reviseMany } from '../../findings/history/revise-many.ts';
import { isAt } from '../../findings/place-conditions.ts';
import { outranks, type Rating, worstRating } from '../../findings/rating.ts';
import { reserveRefs } from '../../findings/refs.ts';
import { type FindingRow, findingRowColumns } from '../../findings/row.ts';
import { MAX_LOCATIONS } from '../../findings/schemas.ts';
import { hostOf } from '../../values/asset-value.ts';
import type { ReportedFinding } from '../scanner-report.ts';
import { type Place, recognisePlaces, writePlaces } from './places.ts';
import { groupByRule, type Results, RULE_TEXTS, type RuleText, ruleTextOf } from './rules.ts';
import type { ImportState } from './session.ts';

const RULES_PER_BATCH = 200;
const SCANNER_FIELDS = [...RULE_TEXTS, 'severity', 'affected_asset'];

/** A finding that receives a rule's results. */
interface TargetFinding extends Pick<FindingRow, 'id' | 'ref' | 'status' | 'scanner_fields' | keyof Rating> {
  rule: string;
  rule_id: number;
  deleted: boolean;
  places: number;
  /** It has no locations, so a new one changes what stands for its affected asset. */
  implicit?: boolean;
}

/** One rule of the report, with its text and places. */
interface IncomingRule {
  rule: string;
  text: RuleText;
  places: Place[];
  /** Where its new places go. There is none until it has a place that no deleted finding had. */
  target: TargetFinding | undefined;
}

/** By rule, those that are not deleted first. */
async function loadTargets(
  { sql, pentestId, source }: ImportState,
  groups: Results[],
): Promise<Map<string, TargetFinding[]>> {
  const rules = groups.map(([{ rule }]) => rule);
  const rows = await sql<TargetFinding[]>`
    select r.rule, r.id as rule_id, f.*, (select count(*) from tracker_occurrences where finding_id = f.id) as places,
      exists (select from tracker_occurrences o where ${isAt(sql, sql`f.id`, sql`''`)} and state <> 'removed') as implicit
    from tracker_finding_rules r, lateral (
      select id, ref, status, severity, cvss_vector, cvss_score, scanner_fields, deleted_at is not null as deleted
      from tracker_findings where id = r.finding_id ${plannerFence(sql)}) f
    where r.pentest_id = ${pentestId} and r.source = ${source} and r.rule = any(${rules}::text[])
    order by deleted, f.id`;
  return groupBy(rows, 'rule');
}

async function createDrafts(session: ImportState, rules: IncomingRule[]): Promise<void> {
  if (rules.length === 0) return;
  const { sql, pentestId, source, author } = session;
  const refs = await reserveRefs(sql, pentestId, rules.length);
  const drafts = rules.map(({ rule, text, places }, at) => ({
    ...text,
    rule,
    ref: refs[at],
    affected_asset: hostOf(places.find(({ known }) => !known)?.location ?? ''),
  }));
  const columns = sql`ref, title, severity, cvss_vector, cvss_score, affected_asset, cwe, description, impact, remediation, "references"`;
  const targets = await sql<TargetFinding[]>`
    with given as (
      select * from json_to_recordset(${JSON.stringify(drafts)}::text::json) as n (
        rule text, ref text, title text, severity text, cvss_vector text, cvss_score float8, affected_asset text,
        cwe text, description text, impact text, remediation text, "references" text)
    ), created as (
      insert into tracker_findings (
        pentest_id, status, source, created_by, created_key_id, created_by_key, scanner_fields, written, ${columns})
      select ${pentestId}, 'draft', ${source}, ${author.username}, ${author.key_id}, ${author.key_name},
        ${SCANNER_FIELDS}::text[], false, ${columns}
      from given returning id, ref, status, severity, cvss_vector, cvss_score, scanner_fields
    ), ruled as (
      insert into tracker_finding_rules (pentest_id, finding_id, origin_id, source, rule)
      select ${pentestId}, id, id, ${source}, rule from created join given using (ref) order by id
      returning id as rule_id, finding_id as id, rule)
    select *, false as deleted, 0 as places from ruled join created using (id)`;
  const byRule = new Map(targets.map((target) => [target.rule, target]));
  for (const incoming of rules) incoming.target = byRule.get(incoming.rule);
  session.created.findings += rules.length;
}

async function keepRuleTexts({ sql, importId }: ImportState, rules: IncomingRule[]): Promise<void> {
  const rows = rules.flatMap(({ target, text }) => (target ? { rule_id: target.rule_id, fields: text } : []));
  await sql`
    insert into tracker_rule_texts (rule_id, import_id, fields)
    select rule_id, ${importId}, fields
    from json_to_recordset(${JSON.stringify(rows)}::text::json) as n (rule_id bigint, fields jsonb)
    on conflict do nothing`;
}

function placesToWrite(
  { notices }: ImportState,
  { target, places }: IncomingRule,
  taken: Map<number, number>,
): Place[] {
  const fresh = places.filter(({ known }) => !known);
  const used = target ? (taken.get(target.id) ?? target.places) : 0;
  const beyond = new Set(fresh.slice(Math.max(0, MAX_LOCATIONS - used)));
  if (target) taken.set(target.id, used + fresh.length - beyond.size);
  if (beyond.size > 0)
    notices.push(
      `${target?.ref} lists only the first ${MAX_LOCATIONS} of its ${used + fresh.length} locations`,
    );
  return places.filter((place) => !place.known?.recorded && !beyond.has(place));
}

/** A draft's severity rises or gains its score, and a fixed place that was found again opens its finding. Nothing else changes. */
async function followUp(session: ImportState, rules: IncomingRule[], updated: Set<number>): Promise<void> {
  const { sql, author, importId, notices } = session;
  const ratings = new Map<number, Rating[]>();
  for (const { target, text, places } of rules) {
    if (!target) continue;
    const fresh = places.filter(({ known }) => !known).length;
    const isFixed = places.some(({ known }) => known?.state === 'fixed' && known.finding_id === target.id);
    const rises =
      target.status === 'draft' && target.scanner_fields.includes('severity') && outranks(text, target);
    if (isFixed) notices.push(`${target.ref} is marked fixed, but this report lists it`);
    if (fresh > 0 && target.status !== 'draft') {
      const decision = target.status === 'false_positive' ? 'was dismissed' : 'was accepted';
      notices.push(
        `${target.ref} ${decision}, and has ${fresh} new ${fresh === 1 ? 'place that waits' : 'places that wait'} for triage`,
      );
    }
    if (fresh > 0) updated.add(target.id);
    if (isFixed || rises || target.implicit) addTo(ratings, target.id, rises ? text : target);
  }
  if (ratings.size === 0) return;
  const findings = await sql<FindingRow[]>`
    select ${findingRowColumns(sql)} from tracker_findings where id = any(${[...ratings.keys()]}::bigint[]) order by id`;
  const rewrites = findings.map(
    (before): Rewrite => ({
      before,
      columns: worstRating([before, ...(ratings.get(before.id) ?? [])], outranks),
      cause: { action: 'import', import_id: importId },
    }),
  );
  for (const id of await reviseMany(sql, { author }, rewrites)) updated.add(id);
}

async function writeRules(session: ImportState, groups: Results[], updated: Set<number>): Promise<void> {
  const targets = await loadTargets(session, groups);
  const rules = groups.map((results): IncomingRule => {
    const [{ rule }] = results;
    const places = [...groupBy(results, 'location')].map(([location, here]) => ({
      rule,
      location,
      results: here,
    }));
    return {
      rule,
      text: ruleTextOf(results),
      places,
      target: targets.get(rule)?.find(({ deleted }) => !deleted),
    };
  });
  const findingsOf = (rule: string): number[] => targets.get(rule)?.map(({ id }) => id) ?? [];
  await recognisePlaces(
    session,
    rules.flatMap(({ places }) => places),
    findingsOf,
  );

  const known = rules.filter(({ target }) => target);
  await createDrafts(
    session,
    rules.filter(({ target, places }) => !target && places.some((place) => !place.known)),
  );
  await keepRuleTexts(session, rules);
  const taken = new Map<number, number>();
  const targetIds = new Map(rules.map(({ rule, target }) => [rule, target?.id]));
  await writePlaces(
    session,
    rules.flatMap((incoming) => placesToWrite(session, incoming, taken)),
    (rule) => targetIds.get(rule) as number,
  );
  // Accepting a draft confirms its latest evidence, so whoever read it before must get 412.
  const drafts = known.flatMap(({ target, places }) =>
    target?.status === 'draft' && places.some((place) => !place.known?.recorded) ? target.id : [],
  );
  await session.sql`update tracker_findings set updated_at = clock_timestamp() where id = any(${drafts}::bigint[])`;
  await followUp(session, known, updated);
}

/** Proposes what a report found: a draft for each rule that is new, and an occurrence for each new place. */
export async function writeFindings(session: ImportState, findings: ReportedFinding[]): Promise<void> {
  const groups = groupByRule(findings);
  const updated = new Set<number>();
  for (let start = 0; start < groups.length; start += RULES_PER_BATCH)
    await writeRules(session, groups.slice(start, start + RULES_PER_BATCH), updated);
  session.updated.findings = updated.size;
}
