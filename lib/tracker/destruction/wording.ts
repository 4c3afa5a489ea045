// For the printed page, the panel and the command line alike.
import type { Counts, Destruction } from './schemas.ts';

/** In the order of display, which `jsonb` does not keep. */
const COUNT_LABELS: Record<string, string> = {
  engagements: 'Engagements',
  assets: 'Assets',
  ports: 'Ports',
  observations: 'Observations',
  findings: 'Findings',
  attachments: 'Attachments',
  files: 'Files',
  imports: 'Imports',
  scans: 'Scans',
  issued_reports: 'Issued reports',
  write_ups: 'Library write-ups',
};

export function labelledCounts(counts: Counts): [label: string, count: string][] {
  return Object.entries(COUNT_LABELS).flatMap(([name, label]) =>
    name in counts ? [[label, String(counts[name])] as [string, string]] : [],
  );
}

function utc(timestamp: string): string {
  return `${timestamp.slice(0, 10)} ${timestamp.slice(11, 19)} UTC`;
}

export function scrubState({ finished_at, waiting_for }: Destruction): string {
  if (finished_at) return `Finished ${utc(finished_at)}`;
  return waiting_for ? `Not finished: waiting for ${waiting_for}` : 'Not finished yet';
}

export function recordFacts(record: Destruction): [label: string, value: string][] {
  return [
    ['Record', String(record.id)],
    [record.kind === 'engagement' ? 'Engagement' : 'Organization', record.code],
    ['Destroyed by', record.destroyed_by],
    ['Destroyed at', utc(record.destroyed_at)],
    ['Scrub of storage', scrubState(record)],
  ];
}

export const RECORD_COLUMNS: Record<string, (record: Destruction) => string | number> = {
  ID: (record) => record.id,
  TIME: (record) => record.destroyed_at.replace(/\.\d+/, ''),
  KIND: (record) => record.kind,
  CODE: (record) => record.code,
  BY: (record) => record.destroyed_by,
  SCRUB: scrubState,
};
