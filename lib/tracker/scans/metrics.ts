import type { Metric } from '../../monitoring/exposition.ts';
import type { Sql } from '../../platform/db.ts';

export async function scanQueueMetrics(sql: Sql): Promise<Metric[]> {
  const [counts] = await sql<[{ queued: number; running: number }]>`
    select count(*) filter (where status = 'queued') as queued, count(*) filter (where status = 'running') as running
    from tracker_scan_tasks where status in ('queued', 'running')`;
  return [
    {
      name: 'parapet_scan_tasks',
      type: 'gauge',
      help: 'Unfinished scan tasks, of all servers on this database.',
      samples: Object.entries(counts).map(([status, value]) => ({ labels: { status }, value })),
    },
  ];
}
