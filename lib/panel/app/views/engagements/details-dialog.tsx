import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { byPath } from '../../../../tracker/fields/values.ts';
import { api } from '../../data/client.ts';
import { useCustomFields } from '../../data/custom-fields.ts';
import { type Pentest, useHasFullAccess, useHasRole } from '../../data/session.ts';
import { engagementHref } from '../../navigation/links.ts';
import { navigate } from '../../navigation/location.ts';
import { ClientReads } from '../../ui/client-reads.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Checkbox, TextArea, TextField } from '../../ui/fields.tsx';
import type { Entries } from '../../ui/form.tsx';
import { useSharedRecord } from '../../ui/shared-record.tsx';
import { CustomInputs } from '../fields/inputs.tsx';
import { editedTexts, nested, textsOf } from '../fields/texts.ts';

/** Edits the engagement, or without one creates it. */
export function DetailsDialog({
  pentest: latest,
  onClose,
}: {
  pentest?: Pentest;
  onClose(): void;
}): JSX.Element {
  const [pentest] = useState(latest);
  const names = useCustomFields('engagement').map(({ name }) => name);
  const shared = useSharedRecord(
    'this engagement',
    pentest && { ...pentest, ...byPath(pentest.fields, names) },
  );
  const [texts, setTexts] = useState(textsOf(pentest?.fields));
  const canChooseCode = useHasFullAccess();
  const canRestrict = useHasRole('admin') && !pentest;
  async function save(entries: Entries): Promise<void> {
    const details = {
      name: entries.text('name'),
      code: entries.optional('code') ?? undefined,
      client: entries.optional('client'),
      starts_on: entries.optional('starts_on'),
      ends_on: entries.optional('ends_on'),
      description: entries.optional('description'),
      ...editedTexts(texts, shared.known),
    };
    if (pentest) {
      await shared.save(entries.form, details, (body) =>
        api.call('PATCH /pentests/{pentest_id}', {
          pentest_id: pentest.id,
          body: { ...nested(body), seen: nested(body.seen) },
        }),
      );
    } else {
      const time_zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
      const restriction = entries.checked('restricted') && { restricted: true };
      navigate(
        engagementHref(
          (await api.call('POST /pentests', { body: { ...nested(details), time_zone, ...restriction } })).id,
        ),
      );
    }
  }
  return (
    <FormDialog
      title={pentest ? 'Edit engagement' : 'New engagement'}
      submit={pentest ? shared.submit : 'Create'}
      onSubmit={save}
      onClose={onClose}
    >
      <TextField label="Name" name="name" required defaultValue={pentest?.name} />
      <div class="fields">
        <TextField label="Client" name="client" defaultValue={pentest?.client ?? ''} />
        <TextField
          label="Code"
          name="code"
          placeholder="Made from the name"
          readOnly={!canChooseCode}
          defaultValue={pentest?.code}
        />
      </div>
      <div class="fields">
        <TextField label="Starts" name="starts_on" type="date" defaultValue={pentest?.starts_on ?? ''} />
        <TextField label="Ends" name="ends_on" type="date" defaultValue={pentest?.ends_on ?? ''} />
      </div>
      <TextArea label="Description" name="description" defaultValue={pentest?.description ?? ''} />
      <ClientReads what="all of the above" />
      <CustomInputs
        holder="engagement"
        texts={texts}
        onEdit={(path, text) => setTexts((now) => ({ ...now, [path]: text }))}
      />
      {canRestrict && (
        <Checkbox
          label="Restricted"
          name="restricted"
          hint="Only its members and the owners see it. You become its first member."
        />
      )}
      {shared.conflicts}
    </FormDialog>
  );
}
