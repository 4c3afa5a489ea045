import { Plus } from 'lucide-preact';
import type { JSX } from 'preact';
import type { Asset } from '../../../../tracker/assets/schemas.ts';
import { api } from '../../data/client.ts';
import { useCanEdit } from '../../data/session.ts';
import { ClientReads } from '../../ui/client-reads.tsx';
import { DeleteButton, DialogButton, FormDialog } from '../../ui/dialog.tsx';
import { Empty } from '../../ui/feedback.tsx';
import { TextField } from '../../ui/fields.tsx';
import type { Entries } from '../../ui/form.tsx';
import { List } from '../../ui/list.tsx';
import { LIFT_WARNING } from '../scope/markings.tsx';

export function Aliases({ asset: { id: asset_id, effective_scope } }: { asset: Asset }): JSX.Element {
  const canEdit = useCanEdit();
  const add = (entries: Entries): unknown =>
    api.call('POST /assets/{asset_id}/aliases', { asset_id, body: { value: entries.text('value') } });
  const dialog = (close: () => void): JSX.Element => (
    <FormDialog title="Add an alias" submit="Add" onSubmit={add} onClose={close}>
      <TextField
        label="Value"
        name="value"
        required
        hint={<ClientReads what="this if the host is in scope" />}
      />
    </FormDialog>
  );
  return (
    <List
      label="Aliases"
      load={(query) => api.call('GET /assets/{asset_id}/aliases', { asset_id, query })}
      filters={[{ name: 'q', label: 'Search aliases' }]}
      actions={
        canEdit && (
          <DialogButton icon={Plus} dialog={dialog}>
            Add alias
          </DialogButton>
        )
      }
      columns={[
        { title: 'Alias', sort: 'value', kind: 'main', cell: ({ value }) => value },
        canEdit && {
          title: 'Actions',
          kind: 'actions',
          cell: ({ id, value }) => (
            <DeleteButton
              verb="Detach"
              what={`the alias ${value}`}
              consequence={
                effective_scope === 'out_of_scope'
                  ? LIFT_WARNING
                  : 'The value will no longer stand for this asset.'
              }
              action={() =>
                api.call('DELETE /assets/{asset_id}/aliases/{alias_id}', { asset_id, alias_id: id })
              }
            />
          ),
        },
      ]}
      empty={<Empty title="No aliases">An alias is another name or address for the same thing.</Empty>}
    />
  );
}
