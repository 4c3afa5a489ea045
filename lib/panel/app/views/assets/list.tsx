import { Plus, Server } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { labelOf } from '../../../../formats/text/words.ts';
import type { Asset } from '../../../../tracker/assets/schemas.ts';
import { assetKinds, reachabilities, scopes } from '../../../../tracker/vocabularies.ts';
import { api } from '../../data/client.ts';
import { useCanEdit, usePentest } from '../../data/session.ts';
import { assetHref, engagementHref } from '../../navigation/links.ts';
import { ActionButton, Button } from '../../ui/button.tsx';
import { DialogButton } from '../../ui/dialog.tsx';
import { Empty } from '../../ui/feedback.tsx';
import { Page } from '../../ui/layout.tsx';
import { List } from '../../ui/list.tsx';
import { SelectBox, SelectionBar } from '../../ui/select-box.tsx';
import { type Selection, useSelection } from '../../ui/selection.ts';
import { Time, Word } from '../../ui/status.tsx';
import { AssetScope } from '../scope/markings.tsx';
import { type OutcomeProps, useOutcome } from '../scope/outcome.tsx';
import { AddAssetsDialog } from './add-dialog.tsx';
import { DeleteAssetsButton } from './delete-button.tsx';
import { markAssets, useMarker } from './marking.tsx';
import './assets.css';

function AssetsBar({ selection, onOutcome }: OutcomeProps & { selection: Selection<Asset> }): JSX.Element {
  const pentest_id = usePentest().id;
  const marker = useMarker(selection.clear);
  async function mark(scope: Asset['scope']): Promise<void> {
    const { items } = selection;
    if (items.length > 1) onOutcome({ passed_over: await markAssets(pentest_id, items, scope) });
    else if (!(await marker.mark(items[0] as Asset, scope))) return;
    selection.clear();
  }
  return (
    <SelectionBar count={selection.items.length} onClear={selection.clear}>
      {scopes.map((scope) => (
        <ActionButton key={scope} action={() => mark(scope)}>
          Mark {labelOf(scope).toLowerCase()}
        </ActionButton>
      ))}
      <DeleteAssetsButton assets={selection.items} onDeleted={selection.clear} />
      {marker.question}
    </SelectionBar>
  );
}

export default function Assets(): JSX.Element {
  const pentest_id = usePentest().id;
  const canEdit = useCanEdit();
  const [shown, setShown] = useState<Asset[]>([]);
  const selection = useSelection(shown);
  const [outcome, onOutcome] = useOutcome('assets');
  const add = canEdit && (
    <DialogButton
      kind="primary"
      icon={Plus}
      dialog={(close) => <AddAssetsDialog onOutcome={onOutcome} onClose={close} />}
    >
      Add assets
    </DialogButton>
  );
  return (
    <Page title="Assets" actions={add}>
      {outcome}
      <List
        label="Assets"
        load={(query) => api.call('GET /pentests/{pentest_id}/assets', { pentest_id, query })}
        onItems={setShown}
        filters={[
          { name: 'q', label: 'Search assets' },
          { name: 'kind', label: 'Kind', choices: assetKinds },
          { name: 'effective_scope', label: 'Scope', choices: scopes },
          { name: 'reachability', label: 'Reachability', choices: reachabilities },
        ]}
        columns={[
          canEdit && {
            title: 'Select',
            heading: <SelectBox label="Select all on this page" items={shown} selection={selection} />,
            cell: (asset) => (
              <SelectBox label={`Select ${asset.value}`} items={[asset]} selection={selection} />
            ),
          },
          {
            title: 'Asset',
            sort: 'value',
            kind: 'main',
            cell: ({ id, value }) => (
              <a class="row-link assets-clamped" href={assetHref(pentest_id, id)}>
                {value}
              </a>
            ),
          },
          { title: 'Kind', sort: 'kind', kind: 'minor', cell: ({ kind }) => labelOf(kind) },
          { title: 'Scope', cell: (asset) => <AssetScope {...asset} /> },
          {
            title: 'Reachability',
            kind: 'minor',
            cell: ({ reachability }) =>
              reachability === 'unknown' ? <span class="muted">Unknown</span> : <Word value={reachability} />,
          },
          {
            title: 'Added',
            sort: 'created_at',
            kind: 'minor',
            cell: (asset) => <Time at={asset.created_at} />,
          },
        ]}
        empty={
          <Empty
            icon={Server}
            title="No assets yet"
            action={
              canEdit && (
                <>
                  <Button href={engagementHref(pentest_id, 'scope')}>Paste the scope</Button>
                  <Button href={engagementHref(pentest_id, 'imports')}>Import a scan</Button>
                </>
              )
            }
          >
            An asset is something that you test: a name, an address, a site, an API or a mobile app.
          </Empty>
        }
      />
      {canEdit && selection.items.length > 0 && <AssetsBar selection={selection} onOutcome={onOutcome} />}
    </Page>
  );
}
