import { Pencil, Waypoints } from 'lucide-preact';
import type { JSX } from 'preact';
import { labelOf } from '../../../../formats/text/words.ts';
import type { Asset } from '../../../../tracker/assets/schemas.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { useCanEdit, usePentest } from '../../data/session.ts';
import { engagementHref } from '../../navigation/links.ts';
import { navigate } from '../../navigation/location.ts';
import type { ViewProps } from '../../navigation/routes.ts';
import { Button } from '../../ui/button.tsx';
import { DeleteButton, DialogButton } from '../../ui/dialog.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { Page, type Tab, Tabs } from '../../ui/layout.tsx';
import { Badge } from '../../ui/status.tsx';
import { FileBrowser } from '../files/browser.tsx';
import { Aliases } from './aliases.tsx';
import { DemoteDialog, EditAssetDialog } from './asset-dialogs.tsx';
import { Checklist } from './checks/checklist.tsx';
import { Endpoints } from './endpoints/list.tsx';
import { Observations } from './observations.tsx';
import { PortList } from './ports.tsx';
import { AssetSummary } from './summary.tsx';
import { Urls } from './urls.tsx';
import { useVerdict, VerdictBadge, VerdictNotice } from './verdict.tsx';
import './assets.css';

function AssetTabs({ asset }: { asset: Asset }): JSX.Element {
  const { id: asset_id, kind } = asset;
  // Any asset may have been given endpoints through the API, and they must not be hidden.
  const endpoints = useLoad(
    () => api.call('GET /assets/{asset_id}/api-endpoints', { asset_id, query: { page_size: 1 } }),
    [asset_id],
  ).data?.total;
  const hasHost = kind !== 'mobile';
  const hasEndpoints = Boolean(endpoints) || (kind !== 'ip' && kind !== 'domain');
  const tabs: (Tab | false)[] = [
    hasHost && { name: 'ports', label: 'Ports', render: () => <PortList asset={asset} /> },
    { name: 'observations', label: 'Observations', render: () => <Observations asset={asset} /> },
    { name: 'aliases', label: 'Aliases', render: () => <Aliases asset={asset} /> },
    hasHost && { name: 'urls', label: 'URLs', render: () => <Urls asset={asset} /> },
    hasEndpoints && { name: 'endpoints', label: 'API endpoints', render: () => <Endpoints asset={asset} /> },
    { name: 'checks', label: 'Checks', render: () => <Checklist asset={asset} /> },
    { name: 'files', label: 'Files', render: () => <FileBrowser owner={{ asset_id }} /> },
  ];
  const shown = tabs.filter((tab) => tab !== false);
  const leads = ({ name }: Tab): number => Number(kind === 'api' && name === 'endpoints');
  return <Tabs tabs={shown.sort((one, other) => leads(other) - leads(one))} />;
}

function Actions({ asset }: { asset: Asset }): JSX.Element {
  async function remove(): Promise<void> {
    await api.call('DELETE /assets/{asset_id}', { asset_id: asset.id });
    navigate(engagementHref(asset.pentest_id, 'assets'), { replace: true });
  }
  return (
    <>
      <Button
        icon={Waypoints}
        href={engagementHref(asset.pentest_id, 'graph', { node: `asset:${asset.id}` })}
      >
        Graph
      </Button>
      {useCanEdit() && (
        <>
          <DialogButton icon={Pencil} dialog={(close) => <EditAssetDialog asset={asset} onClose={close} />}>
            Edit
          </DialogButton>
          <DialogButton dialog={(close) => <DemoteDialog asset={asset} onClose={close} />}>
            Demote
          </DialogButton>
          <DeleteButton
            what={asset.value}
            consequence="Its aliases, observations, checks, API endpoints and files go with it, as do the ports of a name or address. Findings stay."
            action={remove}
          >
            Delete
          </DeleteButton>
        </>
      )}
    </>
  );
}

export default function AssetPage({ params }: ViewProps): JSX.Element {
  const pentestId = usePentest().id;
  const load = useLoad(async () => {
    const found = await api.call('GET /assets/{asset_id}', { asset_id: Number(params.asset) });
    if (found.pentest_id !== pentestId) throw new Error('This asset belongs to another engagement.');
    return found;
  }, [params.asset]);
  const asset = load.data;
  const verdict = useVerdict(asset);
  return (
    <Page
      title={asset?.value ?? 'Asset'}
      parent={{ label: 'Assets', href: engagementHref(pentestId, 'assets') }}
      badges={
        asset && (
          <>
            <Badge>{labelOf(asset.kind)}</Badge>
            <VerdictBadge asset={asset} verdict={verdict} />
          </>
        )
      }
      actions={asset && <Actions asset={asset} />}
    >
      {asset && <VerdictNotice asset={asset} verdict={verdict} />}
      <Loaded load={load}>
        {(loaded) => (
          <div class="assets-page">
            <div class="stack">
              <AssetTabs asset={loaded} />
            </div>
            <AssetSummary asset={loaded} />
          </div>
        )}
      </Loaded>
    </Page>
  );
}
