import { groupBy } from '../../../core/grouping.ts';
import { prose } from '../read/results/markdown.ts';
import type { ReportedFinding } from '../scanner-report.ts';
import type { Undo } from './outcome.ts';
import { blocksOf, withoutBlocks } from './scrub.ts';
import type { EarlierFile } from './untraced-reading.ts';

/** Where earlier imports pasted what they saw at a place. */
const PASTED_INTO = ['reproduction', 'description', 'remediation'] as const;

type StoredResult = Pick<ReportedFinding, 'rule' | 'location' | 'evidence'>;

/** A file's results as they were stored. */
function resultsIn({ report: { findings = [], nonFindings = [] } }: EarlierFile): StoredResult[] {
  return [...findings, ...nonFindings].map((result) => ({ ...result, ...result.former }));
}

function pastedBlocks(results: StoredResult[]): Set<string> {
  return new Set(results.flatMap(({ location, evidence = '' }) => [prose(location), ...blocksOf(evidence)]));
}

/** Takes the blocks out of a finding's text, now and in each earlier version. */
async function scrubFinding(
  { sql }: Undo,
  id: number,
  blocks: Set<string>,
  others: Set<string>,
): Promise<void> {
  for (const field of PASTED_INTO) {
    const texts = await sql<{ text: string }[]>`
      select distinct text from (
        select ${sql(field)} as text from tracker_findings where id = ${id}
        union all select unnest(array[version ->> ${field}::text, changed ->> ${field}::text]) from tracker_revisions where finding_id = ${id}
      ) versions where text is not null`;
    for (const { text } of texts) {
      const rest = withoutBlocks(text, blocks, others);
      if (rest === text) continue;
      await sql`update tracker_findings set ${sql(field)} = ${rest} where id = ${id} and ${sql(field)} = ${text}`;
      // What is left is still a scanner's evidence.
      if (field === 'reproduction')
        await sql`
          update tracker_findings set imported_reproduction_md5 = md5(${rest}::text)
          where id = ${id} and imported_reproduction_md5 = md5(${text}::text)`;
      for (const column of ['version', 'changed'])
        await sql`
          update tracker_revisions set ${sql(column)} = ${sql(column)} || jsonb_build_object(${field}::text, ${rest}::text)
          where finding_id = ${id} and ${sql(column)} ->> ${field}::text = ${text}`;
    }
  }
}

/** Marks the places that an earlier import alone brought as its own, and takes its evidence out of the text. */
export async function claimFindings(undo: Undo, own: EarlierFile, others: EarlierFile[]): Promise<void> {
  const { sql, importId } = undo;
  const pentestIds = [undo.pentestId, ...undo.retestIds];
  const sameTool = others.filter(({ source }) => source === own.source);
  const theirs = groupBy(sameTool.flatMap(resultsIn), 'rule');
  for (const [rule, results] of groupBy(resultsIn(own), 'rule')) {
    const shared = new Set(theirs.get(rule)?.map(({ location }) => location));
    const alone = results.map(({ location }) => location).filter((location) => !shared.has(location));
    // A merged finding keeps its own text and places, so both ends count.
    const findings = await sql<{ id: number }[]>`
      select distinct unnest(array[finding_id, origin_id]) as id from tracker_finding_rules
      where pentest_id = any(${pentestIds}::bigint[]) and source = ${own.source} and rule = ${rule}`;
    const ids = findings.map(({ id }) => id);
    await sql`
      update tracker_results set import_id = ${importId}
      where import_id is null and source = ${own.source} and rule = ${rule} and evidence is null and occurrence_id = any(array(
        select id from tracker_occurrences where finding_id = any(${ids}::bigint[]) and location in (select unnest(${alone}::text[]))))`;
    const [blocks, otherBlocks] = [pastedBlocks(results), pastedBlocks(theirs.get(rule) ?? [])];
    for (const id of ids) await scrubFinding(undo, id, blocks, otherBlocks);
  }
}
