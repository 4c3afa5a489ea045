import type { Sql } from '../../../platform/db.ts';
import { OPERATOR } from '../../audit/sentence.ts';
import { getFunnel } from '../../coverage/funnel.ts';
import { allPhases } from '../../phases/service.ts';
import { MAX_ROWS } from '../limits.ts';
import { type Listed, listed } from './listed.ts';

/** Passed and failed are one number, because a failed check could reveal a draft finding. */
export interface CheckedAsset {
  value: string;
  done: number;
  skipped: number;
  open: number;
}

export interface Method {
  phases: Awaited<ReturnType<typeof allPhases>>;
  funnel: Awaited<ReturnType<typeof getFunnel>>;
  checked: Listed<CheckedAsset>;
}

export async function readMethod(sql: Sql, pentestId: number): Promise<Method> {
  const phases = await allPhases(sql, pentestId);
  const checked = await sql<(CheckedAsset & { total: number })[]>`
    select (select value from tracker_assets where id = asset_id), count(*) over () as total,
      count(*) filter (where status in ('passed', 'failed')) as done,
      count(*) filter (where status = 'not_applicable') as skipped,
      count(*) filter (where status in ('todo', 'in_progress')) as open
    from tracker_checks where pentest_id = ${pentestId} group by asset_id
    having bool_or(status <> 'todo') order by asset_id limit ${MAX_ROWS}`;
  return {
    // A team that does not track phases would otherwise seem to have done nothing.
    phases: phases.some(({ status }) => status !== 'not_started') ? phases : [],
    funnel: await getFunnel(sql, pentestId),
    checked: listed<CheckedAsset>(checked),
  };
}

/** The people who have changed anything in the engagement, themselves or through a key. */
export async function readTeam(sql: Sql, pentestId: number): Promise<string[]> {
  const rows = await sql<{ username: string }[]>`
    select username from tracker_audit_log
    where pentest_id = ${pentestId} and (user_id is not null or imported and username <> ${OPERATOR})
      and action not in ('GET /pentests/{pentest_id}/export', 'POST /pentests/import')
    group by username order by min(id)`;
  return rows.map(({ username }) => username);
}
