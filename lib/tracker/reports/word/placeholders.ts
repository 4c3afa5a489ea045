import { type ClientReport, sectionNames } from '../document.ts';

export const textPlaceholders = new Map<string, (report: ClientReport) => string | number>([
  ['title', ({ cover }) => cover.title],
  ['kind', ({ cover }) => cover.kind],
  ['code', ({ cover }) => cover.code],
  ['client', ({ cover }) => cover.client],
  ['organization', ({ cover }) => cover.organization],
  ['start_date', ({ cover }) => cover.startDate],
  ['end_date', ({ cover }) => cover.endDate],
  ['report_date', ({ cover }) => cover.reportDate],
  ['notice', ({ cover }) => cover.notice],
  ['footer', ({ cover }) => cover.footer],
  ...(['critical', 'high', 'medium', 'low', 'info', 'total'] as const).map(
    (name) => [`${name}_count`, ({ counts }: ClientReport) => counts[name]] as const,
  ),
]);

export const blockPlaceholders = [
  'contents',
  'details',
  ...sectionNames.flatMap((name) => [name, `${name}_section`]),
];
