import { Pencil, Plus } from 'lucide-preact';
import type { JSX } from 'preact';
import { type ApiRoot, listedName } from '../../../../taxii/v2/root-names.ts';
import { DeleteButton, DialogButton, FormDialog } from '../../ui/dialog.tsx';
import { Empty } from '../../ui/feedback.tsx';
import { Checkbox, TextArea, TextField } from '../../ui/fields.tsx';
import type { Entries } from '../../ui/form.tsx';
import { List } from '../../ui/list.tsx';
import { localPage } from '../../ui/local-page.ts';
import { useSharedRecord } from '../../ui/shared-record.tsx';
import { Badge } from '../../ui/status.tsx';
import { exchange } from './connection.ts';
import { useCreationById } from './creations.ts';

/** Edits `root`, or without one creates a root. */
function RootDialog({ root, onClose }: { root?: ApiRoot; onClose(): void }): JSX.Element {
  const shared = useSharedRecord('this API root', root, {
    views: {
      former_slugs: {
        label: 'Former paths',
        describe: (slugs: string[]) => slugs.join('\n'),
        take(slugs: string[], form) {
          for (const box of form.querySelectorAll<HTMLInputElement>('[name=former_slugs]'))
            box.checked = slugs.includes(box.value);
        },
      },
    },
  });
  const createOnce = useCreationById();
  function save(entries: Entries): unknown {
    const fields = {
      title: entries.text('title'),
      description: entries.optional('description'),
      default: entries.checked('default'),
      is_public: entries.checked('is_public'),
      listed_by_id: entries.checked('listed_by_id'),
    };
    if (!root)
      return createOnce(
        (id) => exchange.management.addApiRoot({ id, ...fields }),
        (id) => exchange.management.updateApiRoot(id, fields),
      );
    const released = root.former_slugs.filter((slug) => !entries.all('former_slugs').includes(slug));
    const former_slugs = shared.known?.former_slugs.filter((slug) => !released.includes(slug));
    return shared.save(entries.form, { ...fields, former_slugs }, (body) =>
      exchange.management.updateApiRoot(root.id, body),
    );
  }
  return (
    <FormDialog
      title={root ? 'Edit API root' : 'New API root'}
      submit={root ? shared.submit : 'Create'}
      onClose={onClose}
      onSubmit={save}
    >
      <TextField
        label="Title"
        name="title"
        required
        defaultValue={root?.title}
        hint={root && 'A new title gives a new path. The old one keeps answering.'}
      />
      <TextArea label="Description" name="description" defaultValue={root?.description ?? ''} />
      <Checkbox
        label="Make it the default"
        name="default"
        defaultChecked={root?.default}
        hint="It takes over /taxii2/default/ from the present default. A first root is always the default."
      />
      <Checkbox
        label="Public"
        name="is_public"
        defaultChecked={root?.is_public}
        hint="Anyone can see it and its public collections without an account."
      />
      <Checkbox
        label="List it by its UUID"
        name="listed_by_id"
        defaultChecked={root?.listed_by_id}
        hint="As OpenTAXII does. Clients such as OpenCTI look for their root in discovery, and miss it when this changes."
      />
      {root?.former_slugs.map((slug) => (
        <Checkbox
          key={slug}
          label={`Keep answering at /taxii2/${slug}/`}
          name="former_slugs"
          value={slug}
          defaultChecked
        />
      ))}
      {shared.conflicts}
    </FormDialog>
  );
}

export function Roots(): JSX.Element {
  return (
    <List
      label="API roots"
      load={async (query) =>
        localPage(await exchange.management.listApiRoots(), query, ({ title, id }) => `${title} ${id}`)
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
              {root.warnings.length > 0 && <Badge tone="warn">Private, with public collections</Badge>}{' '}
              <span class="muted">{root.description}</span>
            </>
          ),
        },
        {
          title: 'Path',
          kind: 'minor',
          cell: (root) => <code>/taxii2/{listedName(root)}/</code>,
        },
        {
          title: 'Actions',
          kind: 'actions',
          cell: (root) => (
            <div class="cell-buttons">
              <DialogButton
                kind="quiet"
                icon={Pencil}
                label={`Edit the API root ${root.title}`}
                pinned
                dialog={(close) => <RootDialog root={root} onClose={close} />}
              />
              <DeleteButton
                what={`the API root ${root.title}`}
                consequence="Only a root with no collections can be deleted."
                action={() => exchange.management.deleteApiRoot(root.id)}
              />
            </div>
          ),
        },
      ]}
      empty={<Empty title="No API roots yet">An API root groups collections under one address.</Empty>}
    />
  );
}
