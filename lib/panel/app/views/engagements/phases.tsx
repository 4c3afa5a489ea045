import { Pencil, Plus } from 'lucide-preact';
import type { JSX } from 'preact';
import { phaseStatuses } from '../../../../tracker/vocabularies.ts';
import { useAction } from '../../data/action.ts';
import { api } from '../../data/client.ts';
import { useCanEdit, usePentest } from '../../data/session.ts';
import { ClientReads } from '../../ui/client-reads.tsx';
import { DeleteButton, DialogButton, FormDialog } from '../../ui/dialog.tsx';
import { Empty, Failure } from '../../ui/feedback.tsx';
import { Options, TextArea, TextField } from '../../ui/fields.tsx';
import type { Entries } from '../../ui/form.tsx';
import { Card } from '../../ui/layout.tsx';
import { useSharedRecord } from '../../ui/shared-record.tsx';
import { Meter, Word } from '../../ui/status.tsx';
import type { Summary } from './charts.tsx';

type Phase = Summary['phases'][number];

function PhaseDialog({ phase, onClose }: { phase?: Phase; onClose(): void }): JSX.Element {
  const pentest_id = usePentest().id;
  const shared = useSharedRecord('this phase', phase);
  function save(entries: Entries): Promise<unknown> {
    const fields = { name: entries.text('name'), notes: entries.optional('notes') };
    if (!phase) return api.call('POST /pentests/{pentest_id}/phases', { pentest_id, body: fields });
    return shared.save(entries.form, fields, (body) =>
      api.call('PATCH /pentests/{pentest_id}/phases/{phase_id}', { pentest_id, phase_id: phase.id, body }),
    );
  }
  return (
    <FormDialog
      title={phase ? 'Edit phase' : 'New phase'}
      submit={shared.submit}
      onSubmit={save}
      onClose={onClose}
    >
      <TextField label="Name" name="name" required hint={<ClientReads />} defaultValue={phase?.name} />
      <TextArea label="Notes" name="notes" defaultValue={phase?.notes ?? ''} />
      {shared.conflicts}
    </FormDialog>
  );
}

function PhaseControls({ phase }: { phase: Phase }): JSX.Element {
  const ids = { pentest_id: usePentest().id, phase_id: phase.id };
  const { run, error } = useAction(`Changing the status of ${phase.name}`);
  async function setStatus(select: HTMLSelectElement): Promise<void> {
    const body = { status: select.value as Phase['status'] };
    const saved = await run(() =>
      api.call('PATCH /pentests/{pentest_id}/phases/{phase_id}', { ...ids, body }),
    );
    if (!saved) select.value = phase.status;
  }
  return (
    <>
      <span class="overview-tools">
        <DialogButton
          kind="quiet"
          icon={Pencil}
          label={`Edit ${phase.name}`}
          pinned
          dialog={(close) => <PhaseDialog phase={phase} onClose={close} />}
        />
        <DeleteButton
          what={`the phase ${phase.name}`}
          action={() => api.call('DELETE /pentests/{pentest_id}/phases/{phase_id}', ids)}
        />
      </span>
      <select aria-label={`Status of ${phase.name}`} onChange={(event) => setStatus(event.currentTarget)}>
        <Options choices={phaseStatuses} chosen={phase.status} />
      </select>
      <Failure error={error} />
    </>
  );
}

export function Phases({ phases }: Pick<Summary, 'phases'>): JSX.Element {
  const canEdit = useCanEdit();
  const finished = phases.filter(({ status }) => status === 'done' || status === 'skipped').length;
  const actions = (
    <>
      <small>
        {finished} of {phases.length} finished
      </small>
      {canEdit && (
        <DialogButton
          kind="quiet"
          icon={Plus}
          label="Add a phase"
          dialog={(close) => <PhaseDialog onClose={close} />}
        />
      )}
    </>
  );
  return (
    <Card title="Phases" actions={actions}>
      <Meter share={finished / phases.length} label="Phases finished" tone="good" />
      {phases.length === 0 && (
        <Empty title="No phases">Phases are the steps of the plan, from scoping to reporting.</Empty>
      )}
      <ul class="rows">
        {phases.map((phase) => (
          <li key={phase.id} class="row">
            <span class="grow">
              {phase.name}
              {phase.notes && (
                <small class="clipped overview-note" title={phase.notes}>
                  {phase.notes}
                </small>
              )}
            </span>
            {canEdit ? <PhaseControls phase={phase} /> : <Word value={phase.status} />}
          </li>
        ))}
      </ul>
    </Card>
  );
}
