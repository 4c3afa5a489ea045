import { ArrowDown, ArrowUp, Pencil, Plus, Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { useContext, useState } from 'preact/hooks';
import { ApiError } from '../../../../client/http.ts';
import { labelOf } from '../../../../formats/text/words.ts';
import type { CustomField, FieldHolder } from '../../../../tracker/fields/schemas.ts';
import { fieldHolders } from '../../../../tracker/vocabularies.ts';
import { api } from '../../data/client.ts';
import { CustomFieldsContext, useCustomFields } from '../../data/custom-fields.ts';
import { useHasRole } from '../../data/session.ts';
import { ActionButton } from '../../ui/button.tsx';
import { DialogButton, FormDialog } from '../../ui/dialog.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { Card, Page } from '../../ui/layout.tsx';
import { Badge } from '../../ui/status.tsx';
import { Table } from '../../ui/table.tsx';
import { NeedsRole } from '../settings/needs-role.tsx';
import { DefinitionDialog } from './definition-dialog.tsx';

const EXAMPLES: Record<FieldHolder, string> = {
  finding: 'a likelihood, or the number of a ticket',
  engagement: 'the client’s contact, or the version of the document',
};

/** Asks a second time where records hold a value. */
function DeleteDialog({ field, onClose }: { field: CustomField; onClose(): void }): JSX.Element {
  const [isHeld, setHeld] = useState(false);
  async function remove(): Promise<void> {
    try {
      await api.call('DELETE /org/fields/{field_id}', {
        field_id: field.id,
        query: { discard_values: isHeld },
      });
    } catch (error) {
      if (!(error instanceof ApiError && error.details.held_by)) throw error;
      setHeld(true);
      throw new Error(`It has a value in ${error.details.held_by}, which would be lost for good.`);
    }
  }
  return (
    <FormDialog
      title={`Delete the field ${field.label}?`}
      submit={isHeld ? 'Delete it with its values' : 'Delete'}
      danger
      onSubmit={remove}
      onClose={onClose}
    >
      <p>It leaves every form, export and report. If any record has a value for it, you are asked again.</p>
      {field.printed && (
        <p>
          Take <code>{`{{fields.${field.name}}}`}</code> out of any template that has it.
        </p>
      )}
    </FormDialog>
  );
}

function Controls({ field, isLast }: { field: CustomField; isLast: boolean }): JSX.Element {
  const { id: field_id, label, position } = field;
  const move = (by: number) => (): Promise<unknown> =>
    api.call('PATCH /org/fields/{field_id}', { field_id, body: { position: position + by } });
  return (
    <div class="row custom-controls">
      <ActionButton
        kind="quiet"
        icon={ArrowUp}
        label={`Move ${label} up`}
        disabled={position === 1}
        action={move(-1)}
      />
      <ActionButton
        kind="quiet"
        icon={ArrowDown}
        label={`Move ${label} down`}
        disabled={isLast}
        action={move(1)}
      />
      <DialogButton
        kind="quiet"
        icon={Pencil}
        label={`Edit ${label}`}
        pinned
        dialog={(close) => <DefinitionDialog holder={field.applies_to} field={field} onClose={close} />}
      />
      <DialogButton
        kind="quiet"
        icon={Trash2}
        label={`Delete ${label}`}
        dialog={(close) => <DeleteDialog field={field} onClose={close} />}
      />
    </div>
  );
}

function Definitions({ holder }: { holder: FieldHolder }): JSX.Element {
  const fields = useCustomFields(holder);
  const add = (
    <DialogButton icon={Plus} dialog={(close) => <DefinitionDialog holder={holder} onClose={close} />}>
      New {holder} field
    </DialogButton>
  );
  return (
    <Card title={`${labelOf(holder)}s`} actions={add}>
      {fields.length === 0 ? (
        <p class="muted">None yet. A field could hold {EXAMPLES[holder]}.</p>
      ) : (
        <Table
          label={`Fields of ${holder}s`}
          items={fields}
          columns={[
            { title: 'Label', kind: 'main', cell: ({ label }) => label },
            {
              title: 'In a template',
              kind: 'minor',
              cell: ({ name }) => <code>{`{{fields.${name}}}`}</code>,
            },
            { title: 'Type', cell: ({ type }) => labelOf(type) },
            {
              title: 'Report',
              kind: 'minor',
              cell: ({ printed, in_report, required }) => (
                <>
                  {printed && <Badge tone="accent">{in_report ? 'Printed' : 'Printed by a template'}</Badge>}{' '}
                  {required && <Badge>Required</Badge>}
                </>
              ),
            },
            {
              title: 'Actions',
              kind: 'actions',
              cell: (field) => <Controls field={field} isLast={field === fields.at(-1)} />,
            },
          ]}
        />
      )}
    </Card>
  );
}

export default function CustomFieldSettings(): JSX.Element {
  const load = useContext(CustomFieldsContext);
  if (!useHasRole('admin')) return <NeedsRole title="Custom fields" least="admin" />;
  return (
    <Page title="Custom fields">
      <Loaded load={load}>
        {() => (
          <>
            {fieldHolders.map((holder) => (
              <Definitions key={holder} holder={holder} />
            ))}
          </>
        )}
      </Loaded>
    </Page>
  );
}
