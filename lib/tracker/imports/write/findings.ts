import { plannerFence } from '../../../db/planner.ts';
import { revise } from '../../findings/history/revise.ts';
import { isAt } from '../../findings/place-conditions.ts';
import { isWorse } from '../../findings/rating.ts';
import { reserveRefs } from '../../findings/refs.ts';
import type { FindingRow } from '../../findings/row.ts';
import { MAX_LOCATIONS } from '../../findings/schemas.ts';
import { hostOf } from '../../values/asset-value.ts';
import type { ReportedFinding } from '../scanner-report.ts';
import { type Place, recognisePlaces, writePlaces } from './places.ts';
import { groupBy, groupByRule, type Results, RULE_TEXTS, type RuleText, ruleTextOf } from './rules.ts';
import type { Session } from './session.ts';

const RULES_PER_BATCH = 200;
const SCANNER_FIELDS = [...RULE_TEXTS, 'severity', 'affected_asset'];

/** A finding in which a rule's results land. */
interface Home extends Pick<FindingRow, 'id' | 'ref' | 'status' | 'severity' | 'scanner_fields'> {
  rule: string;
  rule_id: number;
  deleted: boolean;
  places: number;
  /** It has no locations, so a new one changes what stands for its affected asset. */
  implicit?: boolean;
}

/** One rule of the report on its way in. */
interface Arrival {
  rule: string;
  text: RuleText;
  places: Place[];
  /** Where its new places go. There is none until it has a place that no deleted finding had. */
  home: Home | undefined;
}

/** By rule, those that are not deleted first. */
async function loadHomes({ sql, pentestId, source }: Session, rules: string[]): Promise<Map<string, Home[]>> {
  const rows = await sql<Home[]>`
    select r.rule, r.id as rule_id, f.*, (select count(*) from tracker_occurrences where finding_id = f.id) as places,
      exists (select from tracker_occurrences o where ${isAt(sql, sql`f.id`, sql`''`)} and state <> 'removed') as implicit
    from tracker_finding_rules r, lateral (
      select id, ref, status, severity, scanner_fields, deleted_at is not null as deleted
      from tracker_findings where id = r.finding_id ${plannerFence(sql)}) f
    where r.pentest_id = ${pentestId} and r.source = ${source} and r.rule = any(${rules}::text[])
    order by deleted, f.id`;
  const homes = new Map<string, Home[]>();
  for (const row of rows) if (!homes.get(row.rule)?.push(row)) homes.set(row.rule, [row]);
  return homes;
}

async function createDrafts(session: Session, arrivals: Arrival[]): Promise<void> {
  if (arrivals.length === 0) return;
  const { sql, pentestId, source, author } = session;
  const refs = await reserveRefs(sql, pentestId, arrivals.length);
  const drafts = arrivals.map(({ rule, text, places }, at) => ({
    ...text,
    rule,
    ref: refs[at],
    affected_asset: hostOf(places.find(({ known }) => !known)?.location ?? ''),
  }));
  const columns = sql`ref, title, severity, cvss_vector, cvss_score, affected_asset, cwe, description, impact, remediation, "references"`;
  const homes = await sql<Home[]>`
    with given as (
      select * from json_to_recordset(${JSON.stringify(drafts)}::text::json) as n (
        rule text, ref text, title text, severity text, cvss_vector text, cvss_score float8, affected_asset text,
        cwe text, description text, impact text, remediation text, "references" text)
    ), created as (
      insert into tracker_findings (
        pentest_id, status, source, created_by, created_key_id, created_by_key, scanner_fields, written, ${columns})
      select ${pentestId}, 'draft', ${source}, ${author.username}, ${author.key_id}, ${author.key_name},
        ${SCANNER_FIELDS}::text[], false, ${columns}
      from given returning id, ref, status, severity, scanner_fields
    ), ruled as (
      insert into tracker_finding_rules (pentest_id, finding_id, origin_id, source, rule)
      select ${pentestId}, id, id, ${source}, rule from created join given using (ref) order by id
      returning id as rule_id, finding_id as id, rule)
    select *, false as deleted, 0 as places from ruled join created using (id)`;
  const byRule = new Map(homes.map((home) => [home.rule, home]));
  for (const arrival of arrivals) arrival.home = byRule.get(arrival.rule);
  session.created.findings += arrivals.length;
}

async function keepRuleTexts({ sql, importId }: Session, arrivals: Arrival[]): Promise<void> {
  const rows = arrivals.flatMap(({ home, text }) => (home ? { rule_id: home.rule_id, fields: text } : []));
  await sql`
    insert into tracker_rule_texts (rule_id, import_id, fields)
    select rule_id, ${importId}, fields
    from json_to_recordset(${JSON.stringify(rows)}::text::json) as n (rule_id bigint, fields jsonb)
    on conflict do nothing`;
}

function placesToWrite({ notices }: Session, { home, places }: Arrival, taken: Map<number, number>): Place[] {
  const fresh = places.filter(({ known }) => !known);
  const used = home ? (taken.get(home.id) ?? home.places) : 0;
  const beyond = new Set(fresh.slice(Math.max(0, MAX_LOCATIONS - used)));
  if (home) taken.set(home.id, used + fresh.length - beyond.size);
  if (beyond.size > 0)
    notices.push(
      `${home?.ref} lists only the first ${MAX_LOCATIONS} of its ${used + fresh.length} locations`,
    );
  return places.filter((place) => !place.known?.recorded && !beyond.has(place));
}

/** A draft's severity rises, and a fixed place that was found again opens its finding. Nothing else changes. */
async function followUp(session: Session, { home, text, places }: Arrival): Promise<boolean> {
  if (!home) return false;
  const { sql, author, importId, notices } = session;
  const fresh = places.filter(({ known }) => !known).length;
  const isFixed = places.some(({ known }) => known?.state === 'fixed' && known.finding_id === home.id);
  const rises = home.status === 'draft' && home.scanner_fields.includes('severity') && isWorse(text, home);
  if (isFixed) notices.push(`${home.ref} is marked fixed, but this report lists it`);
  if (fresh > 0 && home.status !== 'draft') {
    const standing = home.status === 'false_positive' ? 'was dismissed' : 'was accepted';
    notices.push(
      `${home.ref} ${standing}, and has ${fresh} new ${fresh === 1 ? 'place that waits' : 'places that wait'} for triage`,
    );
  }
  if (!isFixed && !rises && !home.implicit) return fresh > 0;
  const { severity, cvss_vector, cvss_score } = text;
  const changed = await revise(
    sql,
    { author },
    home.id,
    { action: 'import', import_id: importId },
    async (edit) => {
      if (rises && isWorse(text, edit.finding)) await edit.set({ severity, cvss_vector, cvss_score });
    },
  );
  return changed || fresh > 0;
}

async function writeRules(session: Session, groups: Results[], updated: Set<number>): Promise<void> {
  const homes = await loadHomes(
    session,
    groups.map(([{ rule }]) => rule),
  );
  const arrivals = groups.map((results): Arrival => {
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
      home: homes.get(rule)?.find(({ deleted }) => !deleted),
    };
  });
  const findingsOf = (rule: string): number[] => homes.get(rule)?.map(({ id }) => id) ?? [];
  await recognisePlaces(
    session,
    arrivals.flatMap(({ places }) => places),
    findingsOf,
  );

  const known = arrivals.filter(({ home }) => home);
  await createDrafts(
    session,
    arrivals.filter(({ home, places }) => !home && places.some((place) => !place.known)),
  );
  await keepRuleTexts(session, arrivals);
  const taken = new Map<number, number>();
  const homeIds = new Map(arrivals.map(({ rule, home }) => [rule, home?.id]));
  await writePlaces(
    session,
    arrivals.flatMap((arrival) => placesToWrite(session, arrival, taken)),
    (rule) => homeIds.get(rule) as number,
  );
  // Accepting a draft confirms its latest evidence, so whoever read it before must get 412.
  const drafts = known.flatMap(({ home, places }) =>
    home?.status === 'draft' && places.some((place) => !place.known?.recorded) ? home.id : [],
  );
  await session.sql`update tracker_findings set updated_at = clock_timestamp() where id = any(${drafts}::bigint[])`;
  for (const arrival of known) if (await followUp(session, arrival)) updated.add(arrival.home?.id as number);
}

/** Proposes what a report found: a draft for each rule that is new, and an occurrence for each new place. */
export async function writeFindings(session: Session, findings: ReportedFinding[]): Promise<void> {
  const groups = groupByRule(findings);
  const updated = new Set<number>();
  for (let start = 0; start < groups.length; start += RULES_PER_BATCH)
    await writeRules(session, groups.slice(start, start + RULES_PER_BATCH), updated);
  session.updated.findings = updated.size;
}
