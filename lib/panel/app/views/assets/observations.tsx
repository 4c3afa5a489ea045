import { CircleArrowUp, Plus } from 'lucide-preact';
import type { JSX } from 'preact';
import { labelOf } from '../../../../formats/text/words.ts';
import type { Asset } from '../../../../tracker/assets/schemas.ts';
import type { Observation } from '../../../../tracker/observations/schemas.ts';
import { assetKinds, observationKinds, scopes } from '../../../../tracker/vocabularies.ts';
import { api } from '../../data/client.ts';
import { useDraft } from '../../data/draft.ts';
import { useCanEdit } from '../../data/session.ts';
import { assetHref } from '../../navigation/links.ts';
import { navigate } from '../../navigation/location.ts';
import { DeleteButton, DialogButton, FormDialog } from '../../ui/dialog.tsx';
import { Empty } from '../../ui/feedback.tsx';
import { SelectField, TextArea, TextField } from '../../ui/fields.tsx';
import type { Entries } from '../../ui/form.tsx';
import { CodeBlock } from '../../ui/layout.tsx';
import { List } from '../../ui/list.tsx';
import { Time } from '../../ui/status.tsx';

const PROMOTABLE: Observation['kind'][] = ['subdomain', 'ip', 'url', 'api', 'mobile'];
const LONG_VALUE = 200;

const shortened = (value: string): string =>
  value.length > LONG_VALUE ? `${value.slice(0, LONG_VALUE)}…` : value;

function AddDialog({ asset, onClose }: { asset: Asset; onClose(): void }): JSX.Element {
  const [value = '', setValue] = useDraft<string>(`new-observation:${asset.id}`);
  async function add(entries: Entries): Promise<void> {
    const kind = entries.text<Observation['kind']>('kind');
    await api.call('POST /pentests/{pentest_id}/observations', {
      pentest_id: asset.pentest_id,
      body: {
        asset_id: asset.id,
        kind,
        value,
        source: entries.optional('source'),
        notes: entries.optional('notes'),
      },
    });
  }
  function close(): void {
    setValue(undefined);
    onClose();
  }
  return (
    <FormDialog title="Add an observation" submit="Add" unsaved={value !== ''} onSubmit={add} onClose={close}>
      <TextArea
        label="Value"
        required
        value={value}
        onInput={(event) => setValue(event.currentTarget.value)}
      />
      <div class="fields">
        <SelectField label="Kind" name="kind" choices={observationKinds} />
        <TextField label="Source" name="source" />
      </div>
      <TextArea label="Notes" name="notes" rows={2} />
    </FormDialog>
  );
}

function PromoteDialog({ observation, onClose }: { observation: Observation; onClose(): void }): JSX.Element {
  const { id: observation_id, pentest_id } = observation;
  async function promote(entries: Entries): Promise<void> {
    const kind = entries.text<Asset['kind'] | ''>('kind') || null;
    const body = { observation_id, kind, scope: entries.text<Asset['scope']>('scope') };
    const asset = await api.call('POST /pentests/{pentest_id}/assets/promote', { pentest_id, body });
    navigate(assetHref(pentest_id, asset.id));
  }
  return (
    <FormDialog title="Promote to an asset" submit="Promote" onSubmit={promote} onClose={onClose}>
      <p class="prewrap">{shortened(observation.value)} becomes an asset. The observation stays.</p>
      <div class="fields">
        <SelectField label="Kind" name="kind" choices={[['', 'As observed'], ...assetKinds]} />
        <SelectField label="Scope" name="scope" choices={scopes} />
      </div>
    </FormDialog>
  );
}

function Value({ value, notes, data }: Observation): JSX.Element {
  const hasData = data != null && JSON.stringify(data) !== '{}';
  const isLong = value.length > LONG_VALUE;
  return (
    <>
      <span class="prewrap">{shortened(value)}</span>
      {(isLong || notes || hasData) && (
        <details class="assets-details">
          <summary>Details</summary>
          {isLong && <CodeBlock>{value}</CodeBlock>}
          {notes && <p class="prewrap">{notes}</p>}
          {hasData && <CodeBlock>{JSON.stringify(data, null, 2)}</CodeBlock>}
        </details>
      )}
    </>
  );
}

function RowActions({ observation }: { observation: Observation }): JSX.Element {
  const name = shortened(observation.value);
  return (
    <>
      {PROMOTABLE.includes(observation.kind) && (
        <DialogButton
          kind="quiet"
          icon={CircleArrowUp}
          label={`Promote ${name} to an asset`}
          dialog={(close) => <PromoteDialog observation={observation} onClose={close} />}
        />
      )}
      <DeleteButton
        what={`the observation ${name}`}
        action={() => api.call('DELETE /observations/{observation_id}', { observation_id: observation.id })}
      />
    </>
  );
}

export function Observations({ asset }: { asset: Asset }): JSX.Element {
  const canEdit = useCanEdit();
  return (
    <List
      label="Observations"
      load={(query) => api.call('GET /assets/{asset_id}/observations', { asset_id: asset.id, query })}
      filters={[
        { name: 'q', label: 'Search observations' },
        { name: 'kind', label: 'Kind', choices: observationKinds },
      ]}
      actions={
        canEdit && (
          <DialogButton icon={Plus} dialog={(close) => <AddDialog asset={asset} onClose={close} />}>
            Add observation
          </DialogButton>
        )
      }
      columns={[
        { title: 'Kind', sort: 'kind', cell: ({ kind }) => labelOf(kind) },
        { title: 'Value', sort: 'value', kind: 'main', cell: (observation) => <Value {...observation} /> },
        { title: 'Source', kind: 'minor', cell: ({ source }) => <span class="assets-short">{source}</span> },
        {
          title: 'Last seen',
          sort: 'last_seen',
          kind: 'minor',
          cell: ({ last_seen }) => <Time at={last_seen} />,
        },
        canEdit && {
          title: 'Actions',
          kind: 'actions',
          cell: (observation) => <RowActions observation={observation} />,
        },
      ]}
      empty={
        <Empty title="No observations yet">
          An observation is something that you learned about this asset, such as a subdomain or a technology.
        </Empty>
      }
    />
  );
}
