import { Plus } from 'lucide-preact';
import type { JSX } from 'preact';
import { DeleteButton, DialogButton, FormDialog } from '../../ui/dialog.tsx';
import { Empty } from '../../ui/feedback.tsx';
import { Checkbox, TextArea, TextField } from '../../ui/fields.tsx';
import type { Entries } from '../../ui/form.tsx';
import { List } from '../../ui/list.tsx';
import { pageOf } from '../../ui/local-page.ts';
import { Badge } from '../../ui/status.tsx';
import { exchange } from './exchange.ts';

function RootDialog({ onClose }: { onClose(): void }): JSX.Element {
  const create = (entries: Entries): unknown =>
    exchange.management.addApiRoot({
      title: entries.text('title'),
      description: entries.optional('description'),
      default: entries.checked('default'),
      is_public: entries.checked('is_public'),
    });
  return (
    <FormDialog title="New API root" submit="Create" onClose={onClose} onSubmit={create}>
      <TextField label="Title" name="title" required />
      <TextArea label="Description" name="description" />
      <Checkbox
        label="Make it the default"
        name="default"
        hint="It takes over /taxii2/default/ from the present default."
      />
      <Checkbox
        label="Public"
        name="is_public"
        hint="Anyone can see it and its public collections without an account."
      />
    </FormDialog>
  );
}

export function Roots(): JSX.Element {
  return (
    <List
      label="API roots"
      load={async (query) =>
        pageOf(await exchange.management.listApiRoots(), query, ({ title, id }) => `${title} ${id}`)
      }
      filters={[{ name: 'q', label: 'Search API roots' }]}
      actions={
        <DialogButton kind="primary" icon={Plus} dialog={(close) => <RootDialog onClose={close} />}>
          New API root
        </DialogButton>
      }
      columns={[
        {
          title: 'Title',
          kind: 'main',
          cell: (root) => (
            <>
              <strong>{root.title}</strong> {root.default && <Badge tone="accent">Default</Badge>}{' '}
              {root.is_public && <Badge tone="warn">Public</Badge>}{' '}
              <span class="muted">{root.description}</span>
            </>
          ),
        },
        {
          title: 'Path',
          kind: 'minor',
          cell: (root) => <code>/taxii2/{root.default ? 'default' : (root.slug ?? root.id)}/</code>,
        },
        {
          title: 'Actions',
          kind: 'actions',
          cell: ({ id, title }) => (
            <DeleteButton
              what={`the API root ${title}`}
              consequence="Only a root with no collections can be deleted."
              action={() => exchange.management.deleteApiRoot(id)}
            />
          ),
        },
      ]}
      empty={<Empty title="No API roots yet">An API root groups collections under one address.</Empty>}
    />
  );
}
