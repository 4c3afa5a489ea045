import type { JSX } from 'preact';
import { labelOf } from '../../../../formats/text/words.ts';
import type {
  ChangeKind,
  Diff,
  FindingChange,
  HostChange,
  PortChange,
  PortSide,
} from '../../../../tracker/retests/schemas.ts';
import { usePentest } from '../../data/session.ts';
import { assetHref, findingHref } from '../../navigation/links.ts';
import { Badge, type Tone, Word } from '../../ui/status.tsx';
import { type Column, Table } from '../../ui/table.tsx';

const TONES: Partial<Record<ChangeKind, Tone>> = { new: 'accent', changed: 'warn', gone: 'good' };

export function changeLabel(change: ChangeKind, part: string): string {
  if (change !== 'not_scanned') return labelOf(change);
  return part === 'findings' ? 'Not retested' : 'Not scanned again';
}

function changeColumn(part: string): Column<{ change: ChangeKind }> {
  return {
    title: 'Change',
    cell: ({ change }) => <Badge tone={TONES[change]}>{changeLabel(change, part)}</Badge>,
  };
}

function describePort(side: PortSide | null): string {
  if (side?.state !== 'open') return side ? labelOf(side.state) : '';
  return [side.service, side.product, side.version].filter(Boolean).join(' ') || 'Open';
}

export function HostChanges({ diff }: { diff: Diff }): JSX.Element {
  const { id } = usePentest();
  return (
    <Table<HostChange>
      label="Hosts"
      items={diff.hosts.items}
      columns={[
        changeColumn('hosts'),
        {
          title: 'Host',
          kind: 'main',
          cell: ({ host, asset_id }) =>
            asset_id ? (
              <a class="row-link" href={assetHref(id, asset_id)}>
                {host}
              </a>
            ) : (
              host
            ),
        },
      ]}
    />
  );
}

export function PortChanges({ diff }: { diff: Diff }): JSX.Element {
  return (
    <Table<PortChange>
      label="Ports"
      items={diff.ports.items}
      columns={[
        changeColumn('ports'),
        { title: 'Host', cell: ({ host }) => host },
        { title: 'Port', cell: ({ port, protocol }) => `${port}/${protocol}` },
        {
          title: 'Before',
          kind: 'minor',
          cell: ({ before }) => (
            <div class="clipped" style={{ maxWidth: '24em' }}>
              {describePort(before)}
            </div>
          ),
        },
        { title: 'Now', kind: 'main', cell: ({ after }) => describePort(after) },
      ]}
    />
  );
}

export function FindingChanges({ diff }: { diff: Diff }): JSX.Element {
  const { id } = usePentest();
  return (
    <Table<FindingChange>
      label="Findings"
      items={diff.findings.items}
      columns={[
        changeColumn('findings'),
        { title: 'Ref', kind: 'minor', cell: ({ ref }) => <span class="muted">{ref}</span> },
        { title: 'Severity', kind: 'minor', cell: ({ severity }) => <Word value={severity} /> },
        {
          title: 'Title',
          kind: 'main',
          cell: ({ title, before, after }) => (
            <a
              class="row-link"
              href={after ? findingHref(id, after.id) : findingHref(diff.against.id, before?.id ?? 0)}
            >
              {title}
            </a>
          ),
        },
        {
          title: 'Result',
          kind: 'minor',
          cell: ({ retest_result }) => retest_result && <Word value={retest_result} />,
        },
      ]}
    />
  );
}
