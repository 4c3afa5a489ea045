import type { ChangeKind, Diff, FindingChange, PortSide } from '../../retests/schemas.ts';
import { changeKinds } from '../../vocabularies.ts';
import type { DeliveredStatus } from '../content/findings.ts';
import type { ReportContent } from '../content/read.ts';
import type { ReportBlock } from '../document.ts';
import { MAX_ROWS } from '../limits.ts';
import type { WordKey } from '../words/standard.ts';
import type { Words } from '../words/words.ts';
import { type Column, headed, paragraph, placeholder, severityCell, table } from './blocks.ts';

const OPEN_FIRST: ChangeKind[] = ['unchanged', 'changed', 'new', 'not_scanned', 'gone'];
const CHANGE_COLUMN: Column = { title: 'retest.change', width: 18 };
const OTHER_STATES = new Map<string, WordKey>([
  ['closed', 'retest.port_closed'],
  ['filtered', 'retest.port_filtered'],
  ['unfiltered', 'retest.port_unfiltered'],
  ['open|filtered', 'retest.port_open_filtered'],
  ['closed|filtered', 'retest.port_closed_filtered'],
]);

function countsTable({ counts }: Diff, words: Words): ReportBlock[] {
  const titles = ['retest.findings', 'retest.hosts', 'hosts.open_ports'] as const;
  return table(
    words,
    [
      { title: 'retest.change', width: 40 },
      ...titles.map((title): Column => ({ title, width: 20, align: 'right' })),
    ],
    changeKinds.map((kind) => [
      words.say(`change.${kind}`),
      ...[counts.findings, counts.hosts, counts.ports].map((count) => words.number(count[kind])),
    ]),
  );
}

function findingOutcome({ change, retest_result, before, after }: FindingChange, words: Words): string {
  if (change === 'unchanged')
    return words.say(after?.status === 'open' ? 'retest.still_open' : 'status.accepted_risk');
  if (change !== 'changed' || !before || !after) return words.say(`change.${change}`);
  if (retest_result === 'partly_fixed') return words.say('status.partly_fixed');
  if (before.severity === after.severity) return words.say(`status.${after.status as DeliveredStatus}`);
  const severity = words.say(`severity.${before.severity}`).toLocaleLowerCase(words.language);
  return words.say('retest.was', { severity });
}

function findingsTable(changes: FindingChange[], words: Words): ReportBlock[] {
  const listed = OPEN_FIRST.flatMap((kind) => changes.filter(({ change }) => change === kind));
  return table(
    words,
    [
      CHANGE_COLUMN,
      { title: 'finding.ref', width: 18 },
      { title: 'finding.title', width: 51 },
      { title: 'finding.severity', width: 13 },
    ],
    listed
      .slice(0, MAX_ROWS)
      .map((item) => [findingOutcome(item, words), item.ref, item.title, severityCell(words, item.severity)]),
    listed.length,
  );
}

function wasTested({ change }: { change: ChangeKind }): boolean {
  return change !== 'not_scanned';
}

function hostsTable({ hosts, counts }: Diff, words: Words): ReportBlock[] {
  return table(
    words,
    [CHANGE_COLUMN, { title: 'hosts.host', width: 82, monospace: true }],
    hosts.items.filter(wasTested).map(({ change, host }) => [words.say(`change.${change}`), host]),
    hosts.total - counts.hosts.not_scanned,
  );
}

function serviceOf(side: PortSide | null, words: Words): string {
  if (!side) return '–';
  if (side.state !== 'open') return words.say(OTHER_STATES.get(side.state) ?? 'retest.port_unknown');
  return [side.product ?? side.service ?? words.say('retest.port_open'), side.version]
    .filter(Boolean)
    .join(' ');
}

function portsTable({ ports, counts }: Diff, words: Words): ReportBlock[] {
  return table(
    words,
    [
      CHANGE_COLUMN,
      { title: 'hosts.host', width: 24, monospace: true },
      { title: 'hosts.port', width: 14, monospace: true },
      { title: 'retest.before', width: 22 },
      { title: 'retest.now', width: 22 },
    ],
    ports.items
      .filter(wasTested)
      .map(({ change, host, port, protocol, before, after }) => [
        words.say(`change.${change}`),
        host,
        `${port}/${protocol}`,
        serviceOf(before, words),
        serviceOf(after, words),
      ]),
    ports.total - counts.ports.not_scanned,
  );
}

/** One row a host, since a retest often scans little or nothing. */
function untestedTable({ hosts, ports, counts }: Diff, words: Words): ReportBlock[] {
  const untestedHosts = hosts.items.filter((item) => !wasTested(item));
  const untestedPorts = ports.items.filter((item) => !wasTested(item));
  const portsByHost = new Map(untestedHosts.map(({ host }): [string, string[]] => [host, []]));
  for (const { host, port, protocol } of untestedPorts)
    portsByHost.set(host, [...(portsByHost.get(host) ?? []), `${port}/${protocol}`]);
  const blocks = table(
    words,
    [
      { title: 'hosts.host', width: 36, monospace: true },
      { title: 'retest.untested_ports', width: 64 },
    ],
    [...portsByHost].map(([host, open]) => [host, open.join(', ') || '–']),
  );
  if (untestedHosts.length < counts.hosts.not_scanned || untestedPorts.length < counts.ports.not_scanned)
    blocks.push(placeholder(words.say('retest.cut', { n: MAX_ROWS })));
  return blocks;
}

export function retestSection({ comparison }: ReportContent, words: Words): ReportBlock[] {
  if (comparison === null) return [];
  if (comparison === 'hidden') return [placeholder(words.say('retest.hidden'))];
  const { diff, findings } = comparison;
  const { name, code } = diff.against;
  return [
    paragraph(words.say('retest.introduction', { name, code })),
    ...countsTable(diff, words),
    ...headed(words.say('retest.findings'), findingsTable(findings, words)),
    ...headed(words.say('retest.hosts'), hostsTable(diff, words)),
    ...headed(words.say('hosts.open_ports'), portsTable(diff, words)),
    ...headed(words.say('retest.untested'), untestedTable(diff, words)),
  ];
}
