import { Pencil, Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { pentestStatuses } from '../../../../tracker/vocabularies.ts';
import { api } from '../../data/client.ts';
import { useCustomFields } from '../../data/custom-fields.ts';
import { type Pentest, useCanEdit, useHasRoleHere, usePentest } from '../../data/session.ts';
import { DialogButton } from '../../ui/dialog.tsx';
import { SelectField } from '../../ui/fields.tsx';
import { Form } from '../../ui/form.tsx';
import { formatDate } from '../../ui/format.ts';
import { Card, Facts, Page } from '../../ui/layout.tsx';
import { Markdown } from '../../ui/markdown.tsx';
import { Word } from '../../ui/status.tsx';
import { DestroyDialog } from '../destruction/destroy-dialog.tsx';
import { customFacts, customProse } from '../fields/reading.ts';
import { StartRetest } from '../retests/start.tsx';
import { InstructionsEditor } from '../settings/instructions-editor.tsx';
import { ExportCard } from './archive.tsx';
import { DetailsDialog } from './details-dialog.tsx';
import { EngagementMembers } from './members.tsx';
import { ReviewSetting } from './review-setting.tsx';

function StatusForm({ pentest }: { pentest: Pentest }): JSX.Element {
  const canDestroy = useHasRoleHere('admin') && pentest.status === 'archived';
  const destroyButton = (
    <DialogButton icon={Trash2} dialog={(close) => <DestroyDialog pentest={pentest} onClose={close} />}>
      Destroy engagement
    </DialogButton>
  );
  return (
    <Card title="Progress and archiving" actions={canDestroy && destroyButton}>
      <Form
        submit="Change status"
        onSubmit={(entries) =>
          api.call('PATCH /pentests/{pentest_id}', {
            pentest_id: pentest.id,
            body: { status: entries.text<Pentest['status']>('status') },
          })
        }
      >
        <SelectField
          label="Status"
          name="status"
          choices={pentestStatuses}
          chosen={pentest.status}
          hint="A completed engagement launches no scan, and keys for it change nothing. An archived one cannot be changed, and an admin can destroy it."
        />
      </Form>
    </Card>
  );
}

export default function EngagementSettings(): JSX.Element {
  const pentest = usePentest();
  const customFields = useCustomFields('engagement');
  const edit = useCanEdit() && (
    <DialogButton
      icon={Pencil}
      pinned
      dialog={(close) => <DetailsDialog pentest={pentest} onClose={close} />}
    >
      Edit details
    </DialogButton>
  );
  return (
    <Page
      title="Details"
      narrow
      badges={<Word value={pentest.status} />}
      actions={
        <>
          <StartRetest />
          {edit}
        </>
      }
    >
      <Card title={pentest.name}>
        <Facts
          facts={[
            ['Code', pentest.code],
            ['Client', pentest.client],
            ['Starts', pentest.starts_on && formatDate(pentest.starts_on)],
            ['Ends', pentest.ends_on && formatDate(pentest.ends_on)],
            ...customFacts(customFields, pentest.fields),
          ]}
        />
        {pentest.description && <p class="prewrap">{pentest.description}</p>}
        {customProse(customFields, pentest.fields).map(([label, text], at) => (
          <section key={`${at} ${label}`} class="stack">
            <h3>{label}</h3>
            <Markdown text={text} />
          </section>
        ))}
      </Card>
      {useHasRoleHere('member') && <StatusForm pentest={pentest} />}
      <EngagementMembers />
      <ExportCard />
      <ReviewSetting />
      <InstructionsEditor pentestId={pentest.id} />
    </Page>
  );
}
