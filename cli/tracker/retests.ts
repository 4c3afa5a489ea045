import type { Diff, DiffQuery, PortSide } from '../../lib/tracker/retests/schemas.ts';
import type { Command } from '../terminal/command.ts';
import { changesOf, namedOrCurrent, PENTEST_OPTIONS } from './pentests.ts';
import type { Workspace } from './workspace.ts';

const PAGE_SIZE = 500;
const PARTS = ['hosts', 'ports', 'findings'] as const;
const LIMITED =
  'Limited: this key cannot see the original, so only the findings of the retest are compared, and no hosts or ports';

function describePort(side: PortSide | null): string {
  return side ? [side.state, side.service, side.product, side.version].filter(Boolean).join(' ') : '';
}

type Row = [type: string, change: string, what: string, detail: string];

function rowsOf({ hosts, ports, findings }: Diff): Row[] {
  return [
    ...hosts.items.map(({ change, host }): Row => ['host', change, host, '']),
    ...ports.items.map(({ change, host, port, protocol, before, after }): Row => {
      const sides = new Set([before, after].map(describePort).filter(Boolean));
      const address = host.includes(':') ? `[${host}]` : host;
      return ['port', change, `${address}:${port}/${protocol}`, [...sides].join(' -> ')];
    }),
    ...findings.items.map(({ change, ref, title }): Row => ['finding', change, ref, title]),
  ];
}

export const retestCommands: Command<Workspace>[] = [
  {
    name: 'retest',
    operands: '[id|code]',
    summary: 'Open a retest of an engagement, with its scans paused',
    options: { '--name <name>': 'Its name, which the client will read', ...PENTEST_OPTIONS },
    examples: ['', 'ACME --code ACME-RE --starts-on 2030-03-04'],
    async run(input, output, connect) {
      const body = await changesOf(input);
      const workspace = await connect();
      const pentest_id = await namedOrCurrent(input, workspace);
      const retest = await workspace.tracker.call('POST /pentests/{pentest_id}/retest', { pentest_id, body });
      output.result(retest, `Created retest ${retest.id}, ${retest.code}. Its scans are paused`);
    },
  },
  {
    name: 'diff',
    operands: '[id|code]',
    summary: 'List the hosts, ports and findings that differ from an earlier engagement',
    options: {
      '--against <id|code>': 'The earlier engagement (default: the original of a retest)',
      '--change <list>': 'new, changed, gone, not_scanned or unchanged (default: all but unchanged)',
      '--page <number>': `Which ${PAGE_SIZE} of each list to show`,
    },
    examples: ['', 'ACME-2 --against ACME --change new,gone --json'],
    async run(input, output, connect) {
      const workspace = await connect();
      const pentest_id = await namedOrCurrent(input, workspace);
      const earlier = input.text('against');
      // The server checks the values.
      const query = {
        against: earlier === undefined ? undefined : (await workspace.tracker.findPentest(earlier)).id,
        change: input.all('change').join(',') || undefined,
        page: input.text('page'),
        page_size: PAGE_SIZE,
      } as object as Omit<DiffQuery, 'change'>;
      const diff = await workspace.tracker.call('GET /pentests/{pentest_id}/diff', { pentest_id, query });
      if (diff.limited) output.note(LIMITED);
      if (output.json) return output.result(diff);
      output.table('change', rowsOf(diff), {
        TYPE: (row) => row[0],
        CHANGE: (row) => row[1],
        WHAT: (row) => row[2],
        DETAIL: (row) => row[3],
      });
      // A limited diff compares no hosts or ports, and their zero counts would look like no change.
      for (const part of diff.limited ? (['findings'] as const) : PARTS) {
        const { page, total } = diff[part];
        const counts = Object.entries(diff.counts[part]).map(([change, count]) => `${count} ${change}`);
        const more = page * PAGE_SIZE < total ? `; --page ${page + 1} lists more` : '';
        output.note(`${part}: ${counts.join(', ')}${more}`);
      }
    },
  },
];
