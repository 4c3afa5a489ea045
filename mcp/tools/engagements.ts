import { z } from 'zod';
import { MAX_FIELDS } from '../../lib/tracker/fields/limits.ts';
import { tool } from '../tool.ts';
import { addressCount, counts, id, number, q, word } from './fields.ts';
import { offset, pageOf, paging, sliceFields, sliceOf, toPage } from './paging.ts';
import { REPORT_CHECKS, readReportChecks, reportChecks } from './report-checks.ts';

const listed = z.object({ id: number, code: word, name: word, status: word });

const engagement = listed.extend({
  client: word.nullable(),
  description: word.nullable(),
  starts_on: word.nullable(),
  ends_on: word.nullable(),
  time_zone: word,
  scan_windows: z.array(z.object({ days: z.array(word), from: word, to: word })),
  scans_paused: z.boolean(),
  excluded_ports: z.array(number),
  fields: z.record(z.string(), z.union([word, number])),
});

const customField = z.object({
  name: word,
  label: word,
  type: word,
  choices: z.array(word),
  required: z.boolean(),
  printed: z.boolean(),
});

const progress = z.object({
  counts,
  severity: counts,
  severity_without_drafts: counts,
  triage: counts,
  coverage: z.object({ total: number, done: number, percent: number, by_status: counts }),
  phases: z.array(z.object({ name: word, status: word })),
});

export const engagementTools = [
  tool({
    name: 'list_engagements',
    description: "List this key's engagements, newest first. Other tools take the id as pentest_id.",
    routes: ['GET /pentests'],
    engagement: 'none',
    input: { q, ...paging },
    output: pageOf(listed),
    run: async (query, api) => toPage(await api.call('GET /pentests', { query }), listed.parse),
  }),
  tool({
    name: 'get_instructions',
    description: 'Read the rules of engagement. Do this first, and follow next_offset to their end.',
    routes: ['GET /pentests/{pentest_id}/rt-instructions'],
    input: { offset },
    output: { source: word, text: word, ...sliceFields },
    async run(input, api) {
      const { source, content } = await api.call('GET /pentests/{pentest_id}/rt-instructions');
      return { source, ...sliceOf(content, input.offset) };
    },
  }),
  tool({
    name: 'get_overview',
    description:
      "The engagement's dates, scan windows, excluded ports, custom fields and progress: findings by severity, what waits for a person, checks, phases and in-scope addresses covered by each scan stage.",
    routes: [
      'GET /pentests/{pentest_id}',
      'GET /pentests/{pentest_id}/summary',
      'GET /pentests/{pentest_id}/scan-coverage',
      'GET /org/fields',
      REPORT_CHECKS,
    ],
    input: { report_checks_page: id.optional().describe('Also list what to mend before the report is sent') },
    output: {
      engagement,
      finding_fields: z.array(customField),
      ...progress.shape,
      scan_coverage: z.record(z.string(), addressCount),
      report_checks: reportChecks.optional(),
    },
    async run({ report_checks_page }, api) {
      const [pentest, summary, scan_coverage, fields] = await Promise.all([
        api.call('GET /pentests/{pentest_id}'),
        api.call('GET /pentests/{pentest_id}/summary'),
        api.call('GET /pentests/{pentest_id}/scan-coverage'),
        api.call('GET /org/fields', { query: { applies_to: 'finding', page_size: MAX_FIELDS } }),
      ]);
      return {
        engagement: engagement.parse(pentest),
        finding_fields: z.array(customField).parse(fields.items),
        ...progress.parse(summary),
        scan_coverage,
        ...(report_checks_page && { report_checks: await readReportChecks(api, report_checks_page) }),
      };
    },
  }),
];
