import { EthernetPort } from 'lucide-preact';
import type { JSX } from 'preact';
import type { Asset } from '../../../../tracker/assets/schemas.ts';
import type { Port } from '../../../../tracker/ports/schemas.ts';
import { portStates, protocols } from '../../../../tracker/vocabularies.ts';
import { api } from '../../data/client.ts';
import { usePentest } from '../../data/session.ts';
import { assetHref, engagementHref } from '../../navigation/links.ts';
import { navigate } from '../../navigation/location.ts';
import { Empty } from '../../ui/feedback.tsx';
import type { Filter } from '../../ui/filters.tsx';
import { plural } from '../../ui/format.ts';
import { CodeBlock, Page } from '../../ui/layout.tsx';
import { List } from '../../ui/list.tsx';
import { Badge, Time } from '../../ui/status.tsx';
import './assets.css';

const REPEATS: Filter = {
  name: 'repeats',
  label: 'Name or address',
  choices: [['false', 'Each service once']],
};

function Details({ product, version, extra_info, scripts }: Port): JSX.Element {
  const outputs = Object.entries(scripts);
  return (
    <>
      {[product, version].filter(Boolean).join(' ')} <span class="muted">{extra_info}</span>
      {outputs.length > 0 && (
        <details class="assets-details">
          <summary>Output of {plural(outputs.length, 'script')}</summary>
          {outputs.map(([name, output]) => (
            <div key={name}>
              <code>{name}</code>
              <CodeBlock>{output}</CodeBlock>
            </div>
          ))}
        </details>
      )}
    </>
  );
}

/** A port has a host but no asset id, so the asset is looked up on click. Without one, the host's ports open. */
function HostLink({ host }: { host: string }): JSX.Element {
  const pentest_id = usePentest().id;
  const search = engagementHref(pentest_id, 'assets', { q: host });
  async function open(event: MouseEvent): Promise<void> {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const asset = await api
      .call('GET /pentests/{pentest_id}/assets', { pentest_id, query: { value: host } })
      .then(
        ({ items }) => items[0],
        () => undefined,
      );
    navigate(
      asset ? assetHref(pentest_id, asset.id, 'ports') : engagementHref(pentest_id, 'ports', { q: host }),
    );
  }
  return (
    <a class="assets-short" href={search} title={host} onClick={open}>
      {host}
    </a>
  );
}

/** The ports of an asset and its paired hosts or, without `asset`, of the whole engagement. */
export function PortList({ asset }: { asset?: Asset }): JSX.Element {
  const pentest_id = usePentest().id;
  const asset_id = asset?.id;
  return (
    <List
      label="Ports"
      load={(query) =>
        asset_id
          ? api.call('GET /pentests/{pentest_id}/assets/ports', { pentest_id, query: { ...query, asset_id } })
          : api.call('GET /pentests/{pentest_id}/ports', { pentest_id, query })
      }
      filters={[
        { name: 'q', label: 'Search ports' },
        ...(asset_id
          ? []
          : [
              { name: 'port', label: 'Port, or 22,80-443' },
              { name: 'service', label: 'Service' },
            ]),
        {
          name: 'protocol',
          label: 'Protocol',
          choices: protocols.map((name) => [name, name.toUpperCase()] as const),
        },
        { name: 'state', label: 'State', choices: portStates },
        ...(asset_id ? [] : [REPEATS]),
      ]}
      columns={[
        {
          title: asset ? 'Seen on' : 'Host',
          sort: 'host',
          cell: ({ host }) =>
            host === asset?.value ? (
              <span class="assets-short muted" title={host}>
                {host}
              </span>
            ) : (
              <HostLink host={host} />
            ),
        },
        { title: 'Port', sort: 'port', cell: ({ port, protocol }) => <code>{`${port}/${protocol}`}</code> },
        {
          title: 'State',
          cell: ({ state }) => <Badge tone={state === 'open' ? 'good' : 'neutral'}>{state}</Badge>,
        },
        {
          title: 'Service',
          sort: 'service',
          kind: 'minor',
          cell: ({ service }) => <span class="assets-short">{service}</span>,
        },
        { title: 'Details', kind: 'main', cell: (port) => <Details {...port} /> },
        {
          title: 'Last seen',
          sort: 'last_seen',
          kind: 'minor',
          cell: (port) => <Time at={port.last_seen} />,
        },
      ]}
      empty={
        <Empty icon={EthernetPort} title="No ports yet">
          Ports come from <a href={engagementHref(pentest_id, 'scans')}>scans</a> and{' '}
          <a href={engagementHref(pentest_id, 'imports')}>imports</a>.
        </Empty>
      }
    />
  );
}

export default function Ports(): JSX.Element {
  return (
    <Page title="Ports">
      <PortList />
    </Page>
  );
}
