import { labelOf } from '../../../formats/text/words.ts';
import type { Sql } from '../../../platform/db.ts';
import { getFunnel } from '../../coverage/funnel.ts';
import type { Severity } from '../../findings/severity.ts';
import { allPhases } from '../../phases/service.ts';
import type { ReportBlock } from '../document.ts';
import { MAX_ROWS } from '../limits.ts';
import { formatCount, headed, paragraph, severityCell, table, worstFirst } from '../wording.ts';

const RATINGS: Record<Severity, [scores: string, advice: string]> = {
  critical: ['9.0 to 10.0', 'Fix at once.'],
  high: ['7.0 to 8.9', 'Fix as a priority.'],
  medium: ['4.0 to 6.9', 'Plan a fix soon.'],
  low: ['0.1 to 3.9', 'Fix during routine maintenance.'],
  info: ['0.0', 'No direct risk. Consider as hardening.'],
};

function introduced(text: string, blocks: ReportBlock[]): ReportBlock[] {
  return blocks.length > 0 ? [paragraph(text), ...blocks] : [];
}

/** A team that does not track phases would otherwise seem to have done nothing. */
async function phases(sql: Sql, pentestId: number): Promise<ReportBlock[]> {
  const all = await allPhases(sql, pentestId);
  if (all.every(({ status }) => status === 'not_started')) return [];
  return table(
    [
      { title: 'Phase', width: 70 },
      { title: 'Status', width: 30 },
    ],
    all.map(({ name, status }) => [name, labelOf(status)]),
  );
}

/** Passed and failed are one number, because a failed check could reveal a draft finding. */
async function checks(sql: Sql, pentestId: number): Promise<ReportBlock[]> {
  const rows = await sql<{ value: string; done: number; skipped: number; open: number; total: number }[]>`
    select (select value from tracker_assets where id = asset_id), count(*) over () as total,
      count(*) filter (where status in ('passed', 'failed')) as done,
      count(*) filter (where status = 'not_applicable') as skipped,
      count(*) filter (where status in ('todo', 'in_progress')) as open
    from tracker_checks where pentest_id = ${pentestId} group by asset_id
    having bool_or(status <> 'todo') order by asset_id limit ${MAX_ROWS}`;
  return table(
    [
      { title: 'Asset', width: 49, monospace: true },
      { title: 'Carried out', width: 16, align: 'right' },
      { title: 'Not applicable', width: 19, align: 'right' },
      { title: 'Outstanding', width: 16, align: 'right' },
    ],
    rows.map(({ value, done, skipped, open }) => [
      value,
      formatCount(done),
      formatCount(skipped),
      formatCount(open),
    ]),
    rows[0]?.total,
  );
}

async function scanning(sql: Sql, pentestId: number): Promise<ReportBlock[]> {
  const { in_scope, discovery, alive, ports, services } = await getFunnel(sql, pentestId);
  if (discovery === 0) return [];
  return table(
    [
      { title: 'Stage', width: 60 },
      { title: 'Addresses', width: 40, align: 'right' },
    ],
    [
      ['In scope', formatCount(in_scope)],
      ['Probed for a live host', formatCount(discovery)],
      ['Found live', formatCount(alive)],
      ['Scanned for open ports', formatCount(ports)],
      ['Probed to identify services', formatCount(services)],
    ],
  );
}

function ratings(): ReportBlock[] {
  return introduced(
    'Severity follows the CVSS 3.1 score, unless the testers rated a finding by its context.',
    table(
      [
        { title: 'Severity', width: 18 },
        { title: 'CVSS score', width: 22 },
        { title: 'Advice', width: 60 },
      ],
      worstFirst.map((severity) => [severityCell(severity), ...RATINGS[severity]]),
    ),
  );
}

export async function methodSection(
  sql: Sql,
  pentestId: number,
  hasFindings: boolean,
): Promise<ReportBlock[]> {
  return [
    ...headed('Phases', await phases(sql, pentestId)),
    ...headed('Network coverage', await scanning(sql, pentestId)),
    ...headed(
      'Checklist coverage',
      introduced(
        'These assets were tested against a checklist for their kind.',
        await checks(sql, pentestId),
      ),
    ),
    ...headed('Severity ratings', hasFindings ? ratings() : []),
  ];
}
