import { Pencil } from 'lucide-preact';
import type { JSX } from 'preact';
import type { ItemOf } from '../../../../client/tracker.ts';
import { scopes } from '../../../../tracker/vocabularies.ts';
import { api } from '../../data/client.ts';
import { useCanEdit, usePentest } from '../../data/session.ts';
import { assetHref } from '../../navigation/links.ts';
import { DeleteButton, DialogButton, FormDialog } from '../../ui/dialog.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { SelectField } from '../../ui/fields.tsx';
import { List } from '../../ui/list.tsx';
import { Word } from '../../ui/status.tsx';
import { AssetScope, LIFT_WARNING, NothingMarked } from './markings.tsx';

type Asset = ItemOf<'GET /pentests/{pentest_id}/assets'>;

export function Names(): JSX.Element {
  const pentest_id = usePentest().id;
  const canEdit = useCanEdit();
  // An unchanged scope is not sent, because marking an address again would override the exclusion of its name.
  const mark = ({ value, kind, scope: before }: Asset, scope: Asset['scope']): unknown =>
    scope !== before &&
    api.call('POST /pentests/{pentest_id}/assets/scope', { pentest_id, body: { value, kind, scope } });
  const actions = (asset: Asset): JSX.Element => (
    <>
      <DialogButton
        kind="quiet"
        icon={Pencil}
        label={`Edit ${asset.value}`}
        dialog={(close) => (
          <FormDialog
            title={asset.value}
            submit="Save"
            onClose={close}
            onSubmit={(entries) => mark(asset, entries.text<Asset['scope']>('scope'))}
          >
            {asset.scope === 'out_of_scope' && (
              <Notice tone="warn">Another scope lifts this exclusion.</Notice>
            )}
            <SelectField label="Scope" name="scope" choices={scopes} chosen={asset.scope} />
          </FormDialog>
        )}
      />
      <DeleteButton
        verb="Remove"
        what={`the marking of ${asset.value}`}
        consequence={
          asset.scope === 'out_of_scope' ? LIFT_WARNING : 'The asset stays, with all that is known about it.'
        }
        action={() => mark(asset, 'undecided')}
      />
    </>
  );
  return (
    <List<Asset>
      label="Marked names and hosts"
      load={(query) =>
        api.call('GET /pentests/{pentest_id}/assets', {
          pentest_id,
          query: { scope: 'in_scope,out_of_scope', ...query },
        })
      }
      filters={[
        { name: 'q', label: 'Search names and hosts' },
        { name: 'scope', label: 'Scope', choices: ['in_scope', 'out_of_scope'] },
      ]}
      columns={[
        {
          title: 'Value',
          kind: 'main',
          sort: 'value',
          cell: ({ id, value, notes }) => (
            <>
              <a class="row-link mono scope-value" href={assetHref(pentest_id, id)}>
                {value}
              </a>{' '}
              <span class="muted">{notes?.split('\n')[0]?.slice(0, 80)}</span>
            </>
          ),
        },
        { title: 'Kind', kind: 'minor', sort: 'kind', cell: ({ kind }) => <Word value={kind} /> },
        { title: 'Scope', cell: (asset) => <AssetScope {...asset} /> },
        canEdit && { title: 'Actions', kind: 'actions', cell: actions },
      ]}
      empty={<NothingMarked title="No names or hosts are marked" />}
    />
  );
}
