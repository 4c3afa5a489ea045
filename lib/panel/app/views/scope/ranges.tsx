import { Pencil, Plus } from 'lucide-preact';
import type { JSX } from 'preact';
import type { ItemOf } from '../../../../client/tracker.ts';
import { scopes } from '../../../../tracker/vocabularies.ts';
import { api } from '../../data/client.ts';
import { useCanEdit, usePentest } from '../../data/session.ts';
import { DeleteButton, DialogButton } from '../../ui/dialog.tsx';
import { formatCount } from '../../ui/format.ts';
import { List } from '../../ui/list.tsx';
import { LIFT_WARNING, NothingMarked, RangeScope } from './markings.tsx';
import type { OutcomeProps } from './outcome.tsx';
import { RangeDialog } from './range-dialog.tsx';

type Range = ItemOf<'GET /pentests/{pentest_id}/ip-ranges'>;

export function Ranges({ onOutcome }: OutcomeProps): JSX.Element {
  const pentest_id = usePentest().id;
  const canEdit = useCanEdit();
  const actions = (range: Range): JSX.Element => (
    <>
      <DialogButton
        kind="quiet"
        icon={Pencil}
        label={`Edit ${range.cidr}`}
        dialog={(close) => <RangeDialog range={range} onOutcome={onOutcome} onClose={close} />}
      />
      <DeleteButton
        what={`the range ${range.cidr}`}
        consequence={
          range.scope === 'out_of_scope' ? LIFT_WARNING : 'Its assets stay, and keep their own markings.'
        }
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
          <DialogButton icon={Plus} dialog={(close) => <RangeDialog onOutcome={onOutcome} onClose={close} />}>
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
        { title: 'Scope', sort: 'scope', cell: (range) => <RangeScope {...range} /> },
        canEdit && { title: 'Actions', kind: 'actions', cell: actions },
      ]}
      empty={<NothingMarked title="No ranges yet" />}
    />
  );
}
