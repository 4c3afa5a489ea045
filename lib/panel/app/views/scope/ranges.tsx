import { Pencil, Plus } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ItemOf } from '../../../../client/tracker.ts';
import { scopes } from '../../../../tracker/vocabularies.ts';
import { api } from '../../data/api.ts';
import { changesFrom } from '../../data/changes.ts';
import { useCanEdit, usePentest } from '../../data/session.ts';
import { DeleteButton, DialogButton, FormDialog } from '../../ui/dialog.tsx';
import { SelectField, TextArea, TextField } from '../../ui/fields.tsx';
import type { Entries } from '../../ui/form.tsx';
import { formatCount } from '../../ui/format.ts';
import { List } from '../../ui/list.tsx';
import { Word } from '../../ui/status.tsx';
import { LIFTS, NothingMarked } from './markings.tsx';

type Range = ItemOf<'GET /pentests/{pentest_id}/ip-ranges'>;

function RangeDialog({ range: latest, onClose }: { range?: Range; onClose(): void }): JSX.Element {
  const pentest_id = usePentest().id;
  const [range] = useState(latest);
  function save(entries: Entries): Promise<unknown> {
    const body = {
      cidr: entries.text('cidr'),
      scope: entries.text<Range['scope']>('scope'),
      label: entries.optional('label'),
      notes: entries.optional('notes'),
    };
    if (!range) return api.call('POST /pentests/{pentest_id}/ip-ranges', { pentest_id, body });
    const input = { pentest_id, range_id: range.id, body: changesFrom(range, body) };
    return api.call('PATCH /pentests/{pentest_id}/ip-ranges/{range_id}', input);
  }
  return (
    <FormDialog title={range ? 'Edit range' : 'New range'} submit="Save" onClose={onClose} onSubmit={save}>
      <TextField
        label="Range"
        name="cidr"
        required
        hint="Such as 192.0.2.0/24 or 192.0.2.10-20"
        defaultValue={range?.cidr}
      />
      <SelectField label="Scope" name="scope" choices={scopes} chosen={range?.scope ?? 'undecided'} />
      <TextField label="Label" name="label" defaultValue={range?.label ?? ''} />
      <TextArea label="Notes" name="notes" defaultValue={range?.notes ?? ''} />
    </FormDialog>
  );
}

export function Ranges(): JSX.Element {
  const pentest_id = usePentest().id;
  const canEdit = useCanEdit();
  const actions = (range: Range): JSX.Element => (
    <>
      <DialogButton
        kind="quiet"
        icon={Pencil}
        label={`Edit ${range.cidr}`}
        dialog={(close) => <RangeDialog range={range} onClose={close} />}
      />
      <DeleteButton
        what={`the range ${range.cidr}`}
        consequence={range.scope === 'out_of_scope' ? LIFTS : 'Its assets stay, and keep their own markings.'}
        action={() =>
          api.call('DELETE /pentests/{pentest_id}/ip-ranges/{range_id}', { pentest_id, range_id: range.id })
        }
      />
    </>
  );
  return (
    <List<Range>
      label="Ranges"
      load={(query) => api.call('GET /pentests/{pentest_id}/ip-ranges', { pentest_id, query })}
      filters={[
        { name: 'q', label: 'Search ranges' },
        { name: 'scope', label: 'Scope', choices: scopes },
      ]}
      actions={
        canEdit && (
          <DialogButton icon={Plus} dialog={(close) => <RangeDialog onClose={close} />}>
            New range
          </DialogButton>
        )
      }
      columns={[
        {
          title: 'Range',
          kind: 'main',
          sort: 'cidr',
          cell: ({ cidr, label }) => (
            <>
              <span class="mono scope-value">{cidr}</span> <span class="muted">{label}</span>
            </>
          ),
        },
        {
          title: 'Addresses',
          kind: 'minor',
          cell: ({ size }) =>
            typeof size === 'string'
              ? Number(size).toPrecision(2).replace('e+', ' × 10^')
              : formatCount(size),
        },
        { title: 'Scope', sort: 'scope', cell: ({ scope }) => <Word value={scope} /> },
        canEdit && { title: 'Actions', kind: 'actions', cell: actions },
      ]}
      empty={<NothingMarked title="No ranges yet" />}
    />
  );
}
