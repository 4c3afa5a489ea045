import { z } from 'zod';
import { decodeTextLeniently } from '../../lib/formats/text/encoding.ts';
import { scanStatuses } from '../../lib/tracker/vocabularies.ts';
import { tool } from '../tool.ts';
import { view } from '../untrusted.ts';
import { counts, id, number, optionalText, word } from './fields.ts';
import { importResult } from './imports.ts';
import { offset, pageOf, paging, slice, sliceOf, toPage } from './paging.ts';

const OUTPUT = 'GET /pentests/{pentest_id}/scans/{scan_id}/tasks/{task_id}/output';
const SKIP = 'POST /pentests/{pentest_id}/scans/{scan_id}/tasks/{task_id}/skip';
const CANCEL = 'POST /pentests/{pentest_id}/scans/{scan_id}/cancel';

const scan = z.object({
  id: number,
  tool: word,
  profile: word,
  status: word,
  waiting: word.nullable(),
  progress: z.object({ total: number, done: number, percent: number, by_status: counts }),
  created_at: word,
});
const task = view({ id: number, status: word, percent: number.nullable(), output_size: number.nullable() }, [
  'target',
  'error',
  'commands',
  'left_out',
]);
const scanner = view(
  {
    id: word,
    available: z.boolean(),
    default_profile: word,
    profile_descriptions: z.record(word, word),
    options: z.array(word),
  },
  ['version', 'error'],
);

export const scanTools = [
  tool({
    name: 'list_scans',
    description: 'List scans, newest first, and the scanners that the server has, with their profiles.',
    routes: ['GET /pentests/{pentest_id}/scans', 'GET /pentests/{pentest_id}/scan-tools'],
    input: {
      status: z.enum(scanStatuses).optional(),
      ...paging,
    },
    output: { ...pageOf(scan), scanners: z.array(scanner.schema) },
    async run(query, api) {
      const [scans, scanners] = await Promise.all([
        api.call('GET /pentests/{pentest_id}/scans', { query }),
        api.call('GET /pentests/{pentest_id}/scan-tools'),
      ]);
      return { ...toPage(scans, scan.parse), scanners: scanners.items.map(scanner.of) };
    },
  }),
  tool({
    name: 'get_scan',
    description:
      "Follow a scan and its tasks, one per target; results are imported as it runs. With task_id, read that task's raw output, in slices.",
    routes: ['GET /pentests/{pentest_id}/scans/{scan_id}', OUTPUT],
    input: { scan_id: id, task_id: id.optional(), offset, ...paging },
    output: {
      scan: scan.optional(),
      tasks: z.object(pageOf(task.schema.extend({ result: importResult.schema.nullable() }))).optional(),
      slice: slice.schema.optional(),
    },
    async run({ scan_id, task_id, offset: start, page, page_size }, api) {
      if (task_id) {
        const bytes = await api.download(OUTPUT, { scan_id, task_id });
        return { slice: slice.of(sliceOf(decodeTextLeniently(bytes), start)) };
      }
      const found = await api.call('GET /pentests/{pentest_id}/scans/{scan_id}', { scan_id });
      const items = found.tasks.slice((page - 1) * page_size, page * page_size);
      const tasks = toPage({ items, total: found.tasks.length, page, page_size }, (each) => ({
        ...task.of(each),
        result: each.result && importResult.of(each.result),
      }));
      return { scan: scan.parse(found), tasks };
    },
  }),
  tool({
    name: 'launch_scan',
    description:
      'Have the server scan targets. This sends traffic to them, and is refused unless all are in scope. list_scans gives the profiles; follow with get_scan.',
    routes: ['POST /pentests/{pentest_id}/scans'],
    writes: { destructive: true, idempotent: false, openWorld: true },
    input: {
      tool: z.enum(['nmap', 'masscan', 'naabu', 'subfinder']),
      profile: optionalText,
      targets: z.array(z.string()).optional().describe('Addresses, ranges or names'),
      range_id: id.optional().describe('A range from get_scope'),
      uncovered: z
        .boolean()
        .optional()
        .describe("Only in-scope addresses that the profile's stage has not covered"),
      options: z
        .strictObject({
          ports: optionalText.describe('Such as 22,80,8000-8100'),
          rate: z.int().optional().describe("Packets a second; not with nmap's services or full"),
          timing: z.int().optional().describe("nmap's 0 to 5"),
          timeout: z.int().optional().describe('Seconds'),
        })
        .optional(),
    },
    output: scan.shape,
    run: async (body, api) => scan.parse(await api.call('POST /pentests/{pentest_id}/scans', { body })),
  }),
  tool({
    name: 'cancel_scan',
    description: 'End a scan, or with task_id only that task. What was found so far is kept.',
    routes: [CANCEL, SKIP],
    writes: { destructive: true, idempotent: true },
    input: { scan_id: id, task_id: id.optional() },
    output: scan.shape,
    run: async ({ scan_id, task_id }, api) =>
      scan.parse(await (task_id ? api.call(SKIP, { scan_id, task_id }) : api.call(CANCEL, { scan_id }))),
  }),
];
