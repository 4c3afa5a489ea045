import { plannerFence } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { valuesText } from '../fields/filter.ts';
import { longTextHas } from '../hosts/text-search.ts';
import { isListed } from './place-conditions.ts';

// Every fragment here reads `tracker_findings f`.

/** The fields that its `search_text` lacks. */
export function otherFields(sql: Sql): Fragment[] {
  return [sql`cwe`, sql`"references"`, sql`cvss_vector`, valuesText(sql)];
}

/**
 * A subquery of the first text that holds `q` in its places, attachments and comments. A scanner's evidence
 * that a person has replaced or turned down is on no page, so it does not count.
 */
export function attachedTextWith(sql: Sql, q: string): Fragment {
  const places = sql`tracker_occurrences o where finding_id = f.id and state <> 'removed'`;
  return sql`(
    select text from (
      select concat_ws(' ', case when ${isListed(sql)} then location end, note, own_evidence, proof) as text from ${places}
      union all select concat_ws(' ', name, caption) from tracker_attachments where finding_id = f.id
      union all select body from tracker_comments where finding_id = f.id
      union all select evidence from (select id, answered, accepted, own_evidence from ${places}) o, lateral (
        select evidence from tracker_results
        where occurrence_id = o.id and (number <> all(o.answered) or o.own_evidence is null and number = any(o.accepted))
        ${plannerFence(sql)}) r
    ) texts where ${longTextHas(sql, q, sql`text`)} limit 1)`;
}
