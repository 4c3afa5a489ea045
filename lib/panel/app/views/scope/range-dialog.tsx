import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { IpRange } from '../../../../tracker/marking/schemas.ts';
import { readRanges } from '../../../../tracker/scope/reading/ranges.ts';
import { scopes } from '../../../../tracker/vocabularies.ts';
import { changesFrom } from '../../data/changes.ts';
import { api } from '../../data/client.ts';
import { usePentest } from '../../data/session.ts';
import { ClientReads } from '../../ui/client-reads.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { SelectField, TextArea, TextField } from '../../ui/fields.tsx';
import type { Entries } from '../../ui/form.tsx';
import { useSharedRecord } from '../../ui/shared-record.tsx';
import type { Outcome, OutcomeProps } from './outcome.tsx';

type Fields = Pick<IpRange, 'cidr' | 'scope' | 'label' | 'notes'>;

async function declare(pentest_id: number, fields: Fields): Promise<Outcome> {
  const { cidrs, warning } = readRanges(fields.cidr);
  if (cidrs.length === 1)
    return api.call('POST /pentests/{pentest_id}/ip-ranges', { pentest_id, body: fields });
  // Sent as separate CIDRs, because a call with a single value would lift exclusions.
  const { ranges, passed_over } = await api.call('POST /pentests/{pentest_id}/assets/scope/bulk', {
    pentest_id,
    body: { values: cidrs, scope: fields.scope },
  });
  for (const range of ranges) {
    const body = changesFrom(range, {
      label: range.label ?? fields.label,
      notes: range.notes ?? fields.notes,
    });
    if (Object.keys(body).length > 0)
      await api.call('PATCH /pentests/{pentest_id}/ip-ranges/{range_id}', {
        pentest_id,
        range_id: range.id,
        body,
      });
  }
  return { passed_over, warnings: warning ? [warning] : [] };
}

function change({ pentest_id, id }: IpRange, body: Partial<Fields>): Promise<Outcome> {
  const count = body.cidr ? readRanges(body.cidr).cidrs.length : 1;
  if (count > 1) throw new Error(`That stands for ${count} ranges. Add them with "New range".`);
  return api.call('PATCH /pentests/{pentest_id}/ip-ranges/{range_id}', { pentest_id, range_id: id, body });
}

interface Props extends OutcomeProps {
  range?: IpRange;
  onClose(): void;
}

export function RangeDialog({ range: latest, onOutcome, onClose }: Props): JSX.Element {
  const pentest_id = usePentest().id;
  const [range] = useState(latest);
  // Moving a range moves its exclusion, and a scope is chosen for the addresses on screen.
  const shared = useSharedRecord('this range', range, { together: ['cidr', 'scope'] });
  async function save(entries: Entries): Promise<void> {
    const fields = {
      cidr: entries.text('cidr'),
      scope: entries.text<IpRange['scope']>('scope'),
      label: entries.optional('label'),
      notes: entries.optional('notes'),
    };
    const outcome = range
      ? await shared.save(entries.form, fields, (body) => change(range, body))
      : await declare(pentest_id, fields);
    if (outcome) onOutcome(outcome);
  }
  return (
    <FormDialog
      title={range ? 'Edit range' : 'New range'}
      submit={shared.submit}
      danger={Boolean(shared.conflicts)}
      onClose={onClose}
      onSubmit={save}
    >
      {shared.known?.scope === 'out_of_scope' && (
        <Notice tone="warn">Another scope lifts this exclusion, and another range moves it.</Notice>
      )}
      <TextField
        label="Range"
        name="cidr"
        required
        hint="Such as 192.0.2.0/24, 192.0.2.0 255.255.255.0, 192.0.2.10-20 or 192.0.2-3.*"
        defaultValue={range?.cidr}
      />
      <SelectField label="Scope" name="scope" choices={scopes} chosen={range?.scope ?? 'undecided'} />
      <TextField label="Label" name="label" hint={<ClientReads />} defaultValue={range?.label ?? ''} />
      <TextArea label="Notes" name="notes" defaultValue={range?.notes ?? ''} />
      {shared.conflicts}
    </FormDialog>
  );
}
