import type { JSX } from 'preact';
import { useId, useState } from 'preact/hooks';
import type { Asset } from '../../../../tracker/assets/schemas.ts';
import { assetKinds } from '../../../../tracker/vocabularies.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { assetHref } from '../../navigation/links.ts';
import { navigate } from '../../navigation/location.ts';
import { ClientReads } from '../../ui/client-reads.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { SelectField, TextField } from '../../ui/fields.tsx';
import type { Entries } from '../../ui/form.tsx';
import { useSharedRecord } from '../../ui/shared-record.tsx';

interface AssetDialogProps {
  asset: Asset;
  onClose(): void;
}

export function EditAssetDialog({ asset, onClose }: AssetDialogProps): JSX.Element {
  const [opened] = useState(asset);
  const shared = useSharedRecord('this asset', opened);
  function save(entries: Entries): Promise<unknown> {
    const edited = { value: entries.text('value'), kind: entries.text<Asset['kind']>('kind') };
    return shared.save(entries.form, edited, (body) =>
      api.call('PATCH /assets/{asset_id}', { asset_id: asset.id, body }),
    );
  }
  return (
    <FormDialog title="Edit asset" submit={shared.submit} onSubmit={save} onClose={onClose}>
      <TextField
        label="Value"
        name="value"
        required
        defaultValue={opened.value}
        hint={<ClientReads what="this if the asset is marked in or out of scope" />}
      />
      <SelectField
        label="Kind"
        name="kind"
        hint="A new kind drops the checks that nobody has touched."
        choices={assetKinds}
        chosen={opened.kind}
      />
      {shared.conflicts}
    </FormDialog>
  );
}

export function DemoteDialog({ asset: { id, pentest_id }, onClose }: AssetDialogProps): JSX.Element {
  const [typed, setTyped] = useState('');
  const listId = useId();
  const suggestions = useLoad(
    () =>
      api.call('GET /pentests/{pentest_id}/assets', {
        pentest_id,
        query: { q: typed || undefined, page_size: 10 },
      }),
    [typed],
  ).data?.items.filter((other) => other.id !== id);
  async function demote(): Promise<void> {
    const { items } = await api.call('GET /pentests/{pentest_id}/assets', {
      pentest_id,
      query: { value: typed },
    });
    const [parent] = items;
    if (!parent) throw new Error(`This engagement has no asset "${typed}".`);
    await api.call('POST /assets/{asset_id}/demote', { asset_id: id, body: { parent_asset_id: parent.id } });
    navigate(assetHref(pentest_id, parent.id, 'observations'), { replace: true });
  }
  return (
    <FormDialog title="Demote to an observation" submit="Demote" onSubmit={demote} onClose={onClose}>
      <p>
        This replaces the asset with an observation on another one. An asset with recorded work cannot be
        demoted.
      </p>
      <TextField
        label="Parent asset"
        name="parent_asset_id"
        required
        list={listId}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
      <datalist id={listId}>
        {suggestions?.map(({ value }) => (
          <option key={value} value={value} />
        ))}
      </datalist>
    </FormDialog>
  );
}
