import type { BodyOf } from '../../lib/client/tracker.ts';
import { quote } from '../../lib/core/refusal.ts';
import { oneOf } from '../../lib/formats/text/words.ts';
import type { Funnel } from '../../lib/tracker/coverage/schemas.ts';
import type { Scan, Task } from '../../lib/tracker/scans/schemas.ts';
import { scanStatuses } from '../../lib/tracker/vocabularies.ts';
import type { Command, Input } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import type { Columns } from '../terminal/table.ts';
import { destinationOf, downloadOptions, saveDownload } from './download.ts';
import { collect, idOf, queryOf } from './listing.ts';
import { getScan, printScan, type ScanContext, waitForScan } from './scan-progress.ts';
import type { Workspace } from './workspace.ts';

const WAIT = { '--wait': 'Follow it to its end, and fail unless it completes' };

const FUNNEL: Columns<Funnel> = {
  'IN SCOPE': (funnel) => funnel.in_scope,
  DISCOVERY: (funnel) => funnel.discovery,
  ALIVE: (funnel) => funnel.alive,
  PORTS: (funnel) => funnel.ports,
  SERVICES: (funnel) => funnel.services,
};

async function openEngagement(connect: () => Promise<Workspace>): Promise<ScanContext> {
  const workspace = await connect();
  return { tracker: workspace.tracker, pentest_id: await workspace.pentestId() };
}

function scanIdOf(input: Input): number {
  return idOf(input.operands[0], 'scan list');
}

/** By id or target. A scan's only task needs no naming. */
function taskOf({ id, tasks }: Scan, typed: string | undefined): Task {
  const [task, second] = tasks.filter((each) => [undefined, String(each.id), each.target].includes(typed));
  if (!task) throw new Error(`Scan ${id} has no task ${quote(typed ?? '')}`);
  if (second) throw new UsageError(`Scan ${id} has ${tasks.length} tasks; name one by its id or target`);
  return task;
}

export const scanCommands: Command<Workspace>[] = [
  {
    name: 'scan tools',
    summary: "List the server's scan tools and their profiles",
    examples: [''],
    async run(_input, output, connect) {
      const { tracker, pentest_id } = await openEngagement(connect);
      output.table(
        'tool',
        await collect(tracker.items('GET /pentests/{pentest_id}/scan-tools', { pentest_id })),
        {
          TOOL: (tool) => tool.id,
          AVAILABLE: (tool) => tool.available,
          PROFILES: (tool) => tool.profiles.join(),
          DEFAULT: (tool) => tool.default_profile,
          VERSION: (tool) => tool.version ?? tool.error,
        },
      );
    },
  },
  {
    name: 'scan run',
    operands: '<tool> [...targets]',
    summary: 'Scan in-scope targets from the server',
    options: {
      '--profile <profile>': 'One that "scan tools" lists',
      '--ports <ports>': "Such as 22,80,8000-8100, in place of the profile's",
      '--uncovered': 'Only addresses not covered yet; all of the scope if no target is given',
      '--rate <packets>': 'Most packets a second, for each task',
      '--timing <level>': "nmap's timing, from 0 to 5",
      '--timeout <seconds>': 'When to stop a task',
      ...WAIT,
    },
    examples: ['nmap 192.0.2.0/24 --profile discovery --wait', 'nmap --uncovered --profile quick --rate 100'],
    async run(input, output, connect) {
      const [tool, ...targets] = input.operands;
      const uncovered = input.flag('uncovered');
      if (targets.length === 0 && !uncovered) throw new UsageError('Give a tool and targets, or --uncovered');
      const body = {
        tool,
        targets: targets.length > 0 ? targets : undefined,
        uncovered,
        profile: input.text('profile'),
        options: Object.fromEntries(
          ['ports', 'rate', 'timing', 'timeout'].map((name) => [name, input.text(name)]),
        ),
      } as BodyOf<'POST /pentests/{pentest_id}/scans'>;
      const context = await openEngagement(connect);
      const { tracker, pentest_id } = context;
      const scan = await tracker.call('POST /pentests/{pentest_id}/scans', { pentest_id, body });
      if (!input.flag('wait')) return printScan(scan, output);
      output.note(`Launched scan ${scan.id}; it goes on if you stop waiting`);
      await waitForScan(context, scan, output);
    },
  },
  {
    name: 'scan list',
    summary: 'List scans, newest first',
    options: {
      '-q, --search <text>': 'Only scans with this in their tool, profile or targets',
      '--tool <list>': 'Such as nmap',
      '--status <list>': oneOf(scanStatuses),
    },
    examples: ['', '--status queued,running'],
    async run(input, output, connect) {
      const query = queryOf(input, 'tool', 'status');
      const { tracker, pentest_id } = await openEngagement(connect);
      output.table(
        'scan',
        await collect(tracker.items('GET /pentests/{pentest_id}/scans', { pentest_id, query })),
        {
          ID: (scan) => scan.id,
          TOOL: (scan) => scan.tool,
          PROFILE: (scan) => scan.profile,
          STATUS: (scan) => scan.status,
          TASKS: ({ progress }) => `${progress.done}/${progress.total}`,
          CREATED: (scan) => scan.created_at,
        },
      );
    },
  },
  {
    name: 'scan view',
    operands: '<scan>',
    summary: 'Show a scan and its tasks',
    options: WAIT,
    examples: ['12', '12 --wait'],
    async run(input, output, connect) {
      const id = scanIdOf(input);
      const context = await openEngagement(connect);
      const scan = await getScan(context, id);
      await (input.flag('wait') ? waitForScan(context, scan, output) : printScan(scan, output));
    },
  },
  {
    name: 'scan cancel',
    operands: '<scan>',
    summary: 'End a scan, keeping what it has found',
    examples: ['12'],
    async run(input, output, connect) {
      const scan_id = scanIdOf(input);
      const { tracker, pentest_id } = await openEngagement(connect);
      const scan = await tracker.call('POST /pentests/{pentest_id}/scans/{scan_id}/cancel', {
        pentest_id,
        scan_id,
      });
      output.result(scan, `Cancelled scan ${scan.id}`);
    },
  },
  {
    name: 'scan skip',
    operands: '<scan> <task>',
    summary: 'End one task of a scan, by its id or target',
    examples: ['12 192.0.2.10'],
    async run(input, output, connect) {
      const scan_id = scanIdOf(input);
      const context = await openEngagement(connect);
      const task = taskOf(await getScan(context, scan_id), input.operands[1]);
      const ids = { pentest_id: context.pentest_id, scan_id, task_id: task.id };
      const scan = await context.tracker.call(
        'POST /pentests/{pentest_id}/scans/{scan_id}/tasks/{task_id}/skip',
        ids,
      );
      output.result(scan, `Skipped ${task.target}`);
    },
  },
  {
    name: 'scan output',
    operands: '<scan> [task]',
    summary: "Print what a task's tool wrote",
    options: downloadOptions('-'),
    examples: ['12', '12 192.0.2.10 -o scan.xml'],
    async run(input, output, connect) {
      const [scan_id, destination] = [scanIdOf(input), destinationOf(input, '-')];
      const context = await openEngagement(connect);
      const task = taskOf(await getScan(context, scan_id), input.operands[1]);
      const ids = { pentest_id: context.pentest_id, scan_id, task_id: task.id };
      const response = await context.tracker.send(
        'GET /pentests/{pentest_id}/scans/{scan_id}/tasks/{task_id}/output',
        ids,
      );
      await saveDownload(response, destination, output);
    },
  },
  {
    name: 'scan coverage',
    summary: 'Count the in-scope addresses at each stage of scanning',
    options: { '--by-range': 'One row for each declared range' },
    examples: ['', '--by-range'],
    async run(input, output, connect) {
      const { tracker, pentest_id } = await openEngagement(connect);
      if (input.flag('by-range')) {
        const ranges = tracker.items('GET /pentests/{pentest_id}/scan-coverage/by-range', { pentest_id });
        return output.table('range', await collect(ranges), { RANGE: (range) => range.cidr, ...FUNNEL });
      }
      const funnel = await tracker.call('GET /pentests/{pentest_id}/scan-coverage', { pentest_id });
      if (output.json) output.result(funnel);
      else output.table('count', [funnel], FUNNEL);
    },
  },
];
