import { labelOf } from '../../../formats/text/words.ts';
import type { Sql } from '../../../platform/db.ts';
import { getPentest } from '../../engagements/service.ts';
import type { Caller } from '../../operations/caller.ts';
import type { Pentest } from '../../operations/pentest.ts';
import { compareFindings } from '../../retests/diff/findings.ts';
import { compareNetworks } from '../../retests/diff/network.ts';
import { diffOf, visibleOriginal } from '../../retests/diff/service.ts';
import type { ChangeKind, Diff, FindingChange, PortSide } from '../../retests/schemas.ts';
import { loadScope } from '../../scope/load.ts';
import { parseAssetValue } from '../../values/asset-value.ts';
import { changeKinds } from '../../vocabularies.ts';
import type { ReportBlock } from '../document.ts';
import { MAX_ROWS } from '../limits.ts';
import { formatCount, headed, paragraph, severityCell, table } from '../wording.ts';

const CHANGES: Record<ChangeKind, string> = {
  new: 'New',
  changed: 'Changed',
  gone: 'Gone',
  not_scanned: 'Not tested again',
  unchanged: 'Unchanged',
};
const OPEN_FIRST: ChangeKind[] = ['unchanged', 'changed', 'new', 'not_scanned', 'gone'];
const CHANGE_COLUMN = { title: 'Change', width: 18 };

function countsTable({ counts }: Diff): ReportBlock[] {
  return table(
    [
      { title: 'Change', width: 40 },
      ...['Findings', 'Hosts', 'Open ports'].map((title) => ({ title, width: 20, align: 'right' as const })),
    ],
    changeKinds.map((kind) => [
      CHANGES[kind],
      ...[counts.findings, counts.hosts, counts.ports].map((count) => formatCount(count[kind])),
    ]),
  );
}

function findingOutcome({ change, retest_result, before, after }: FindingChange): string {
  if (change === 'unchanged') return after?.status === 'open' ? 'Still open' : labelOf('accepted_risk');
  if (change !== 'changed' || !before || !after) return CHANGES[change];
  if (retest_result === 'partly_fixed') return labelOf(retest_result);
  return before.severity === after.severity ? labelOf(after.status) : `Was ${before.severity}`;
}

function findingsTable(changes: FindingChange[]): ReportBlock[] {
  const listed = OPEN_FIRST.flatMap((kind) => changes.filter(({ change }) => change === kind));
  return table(
    [
      CHANGE_COLUMN,
      { title: 'Ref', width: 18 },
      { title: 'Finding', width: 51 },
      { title: 'Severity', width: 13 },
    ],
    listed
      .slice(0, MAX_ROWS)
      .map((item) => [findingOutcome(item), item.ref, item.title, severityCell(item.severity)]),
    listed.length,
  );
}

function wasTested({ change }: { change: ChangeKind }): boolean {
  return change !== 'not_scanned';
}

function hostsTable({ hosts, counts }: Diff): ReportBlock[] {
  return table(
    [CHANGE_COLUMN, { title: 'Host', width: 82, monospace: true }],
    hosts.items.filter(wasTested).map(({ change, host }) => [CHANGES[change], host]),
    hosts.total - counts.hosts.not_scanned,
  );
}

function serviceOf(side: PortSide | null): string {
  if (!side) return '–';
  if (side.state !== 'open') return labelOf(side.state);
  return [side.product ?? side.service ?? 'Open', side.version].filter(Boolean).join(' ');
}

function portsTable({ ports, counts }: Diff): ReportBlock[] {
  return table(
    [
      CHANGE_COLUMN,
      { title: 'Host', width: 24, monospace: true },
      { title: 'Port', width: 14, monospace: true },
      { title: 'Before', width: 22 },
      { title: 'Now', width: 22 },
    ],
    ports.items
      .filter(wasTested)
      .map(({ change, host, port, protocol, before, after }) => [
        CHANGES[change],
        host,
        `${port}/${protocol}`,
        serviceOf(before),
        serviceOf(after),
      ]),
    ports.total - counts.ports.not_scanned,
  );
}

/** One row a host, since a retest often scans little or nothing. */
function untestedTable({ hosts, ports, counts }: Diff): ReportBlock[] {
  const untestedHosts = hosts.items.filter((item) => !wasTested(item));
  const untestedPorts = ports.items.filter((item) => !wasTested(item));
  const portsByHost = new Map(untestedHosts.map(({ host }): [string, string[]] => [host, []]));
  for (const { host, port, protocol } of untestedPorts)
    portsByHost.set(host, [...(portsByHost.get(host) ?? []), `${port}/${protocol}`]);
  const blocks = table(
    [
      { title: 'Host', width: 36, monospace: true },
      { title: 'Ports that were open', width: 64 },
    ],
    [...portsByHost].map(([host, open]) => [host, open.join(', ') || '–']),
  );
  if (untestedHosts.length < counts.hosts.not_scanned || untestedPorts.length < counts.ports.not_scanned) {
    const text = `This is not all of them: a report lists at most ${formatCount(MAX_ROWS)} hosts and as many ports.`;
    blocks.push({ type: 'placeholder', text });
  }
  return blocks;
}

/** The hosts in scope. Where the engagement has put nothing in scope, all that it does not exclude. */
async function printableHosts(sql: Sql, pentestId: number): Promise<(host: string) => boolean> {
  const { decide, isDeclared } = await loadScope(sql, pentestId);
  return (host) => {
    const scope = decide(parseAssetValue(host));
    return scope === 'in_scope' || (scope === 'undecided' && !isDeclared);
  };
}

export async function retestSection(sql: Sql, caller: Caller, pentest: Pentest): Promise<ReportBlock[]> {
  if (pentest.retest_of === null) return [];
  const original = await visibleOriginal(sql, caller, pentest);
  if (original === undefined) {
    const text = 'The comparison is left out, because this copy was made without access to the earlier test.';
    return [{ type: 'placeholder', text }];
  }
  const findings = await compareFindings(sql, pentest.id, original, true);
  const network = await compareNetworks(
    sql,
    pentest.id,
    original,
    MAX_ROWS,
    await printableHosts(sql, pentest.id),
  );
  const diff = diffOf(await getPentest(sql, original), network, findings, { page: 1, page_size: MAX_ROWS });
  return [
    paragraph(
      `This test is compared with “${diff.against.name}” (${diff.against.code}). “Gone” was looked for and is no longer there. “Not tested again” may still be there.`,
    ),
    ...countsTable(diff),
    ...headed('Findings', findingsTable(findings)),
    ...headed('Hosts', hostsTable(diff)),
    ...headed('Open ports', portsTable(diff)),
    ...headed('Hosts and ports not tested again', untestedTable(diff)),
  ];
}
