import type { Metric } from '../../monitoring/exposition.ts';
import type { Sql } from '../../platform/db.ts';

/** Allowed for a run itself, on top of two intervals. */
const GRACE_SECS = 600;

const HELP = {
  active: 'Upstream feeds that are not paused.',
  paused: 'Upstream feeds that are paused.',
  failing: 'Active feeds whose last run failed.',
  stale: 'Active feeds without a success for two intervals and ten minutes.',
};

export async function feedMetrics(sql: Sql): Promise<Metric[]> {
  const [counts] = await sql<[Record<string, number>]>`
    select count(*) filter (where not paused) as active, count(*) filter (where paused) as paused,
      count(*) filter (where not paused and failures > 0) as failing,
      count(*) filter (where not paused and coalesce(last_success_at, created_at)
        < now() - (2 * interval_secs + ${GRACE_SECS}::int) * interval '1 second') as stale
    from parapet_feeds`;
  return Object.entries(HELP).map(([state, help]) => ({
    name: `parapet_feeds_${state}`,
    type: 'gauge',
    help,
    samples: [{ value: counts[state] ?? 0 }],
  }));
}
