import { Library, Plus } from 'lucide-preact';
import type { JSX } from 'preact';
import type { CollectionResource } from '../../../../client/taxii2.ts';
import { useLoad } from '../../data/load.ts';
import { hrefOf } from '../../navigation/location.ts';
import { DeleteButton, DialogButton, FormDialog } from '../../ui/dialog.tsx';
import { Empty, Loaded, Notice } from '../../ui/feedback.tsx';
import { Checkbox, SelectField, TextArea, TextField } from '../../ui/fields.tsx';
import type { Entries } from '../../ui/form.tsx';
import { List } from '../../ui/list.tsx';
import { pageOf } from '../../ui/local-page.ts';
import { Badge } from '../../ui/status.tsx';
import { exchange } from './exchange.ts';

type Listed = CollectionResource & { root: string; is_public?: boolean; is_public_write?: boolean };

async function listCollections(isAdmin: boolean): Promise<Listed[]> {
  const { taxii2, management } = exchange;
  const managed = new Map((isAdmin ? await management.listCollections() : []).map((each) => [each.id, each]));
  const inRoot = async (root: string): Promise<Listed[]> =>
    (await taxii2.collections(root)).map((each) => ({ ...managed.get(each.id), ...each, root }) as Listed);
  return (await Promise.all((await taxii2.rootNames()).map(inRoot))).flat();
}

function rightsOf({ can_read, can_write }: CollectionResource): string {
  if (can_read) return can_write ? 'Read and write' : 'Read';
  return can_write ? 'Write' : 'None';
}

function CollectionDialog({ onClose }: { onClose(): void }): JSX.Element {
  const roots = useLoad(() => exchange.management.listApiRoots(), []);
  const create = (entries: Entries): unknown =>
    exchange.management.addCollection(entries.text('root') || 'default', {
      title: entries.text('title'),
      alias: entries.optional('alias'),
      description: entries.optional('description'),
      is_public: entries.checked('is_public'),
      is_public_write: entries.checked('is_public_write'),
    });
  return (
    <FormDialog title="New collection" submit="Create" onClose={onClose} onSubmit={create}>
      <TextField label="Title" name="title" required />
      <Loaded load={roots}>
        {(all) =>
          all.length === 0 ? (
            <Notice tone="warn">Create an API root first.</Notice>
          ) : (
            <SelectField
              label="API root"
              name="root"
              choices={[...all]
                .sort((a, b) => Number(b.default) - Number(a.default))
                .map(({ id, title }) => [id, title] as const)}
            />
          )
        }
      </Loaded>
      <TextField label="Alias" name="alias" hint="A short name that stands for its UUID in addresses." />
      <TextArea label="Description" name="description" />
      <Checkbox label="Anyone can read, without an account" name="is_public" />
      <Checkbox label="Anyone can write, without an account" name="is_public_write" />
    </FormDialog>
  );
}

export function Collections({ isAdmin }: { isAdmin: boolean }): JSX.Element {
  return (
    <List<Listed>
      label="Collections"
      load={async (query) =>
        pageOf(
          await listCollections(isAdmin),
          query,
          ({ title, alias, id }) => `${title} ${alias ?? ''} ${id}`,
        )
      }
      filters={[{ name: 'q', label: 'Search collections' }]}
      actions={
        isAdmin && (
          <DialogButton kind="primary" icon={Plus} dialog={(close) => <CollectionDialog onClose={close} />}>
            New collection
          </DialogButton>
        )
      }
      columns={[
        {
          title: 'Title',
          kind: 'main',
          cell: (each) => (
            <>
              <a class="row-link" href={hrefOf(`/intelligence/${each.root}/${each.id}`)}>
                {each.title}
              </a>{' '}
              {each.is_public && <Badge tone="warn">Anyone reads</Badge>}{' '}
              {each.is_public_write && <Badge tone="warn">Anyone writes</Badge>}
            </>
          ),
        },
        { title: 'Alias', kind: 'minor', cell: ({ alias }) => <code>{alias}</code> },
        { title: 'API root', kind: 'minor', cell: ({ root }) => <code>{root}</code> },
        { title: 'Your rights', cell: rightsOf },
        isAdmin && {
          title: 'Actions',
          kind: 'actions',
          cell: ({ id, title }) => (
            <DeleteButton
              what={`the collection ${title}`}
              consequence="Its objects and the rights on it go too. This cannot be undone."
              action={() => exchange.management.deleteCollection(id)}
            />
          ),
        },
      ]}
      empty={
        <Empty icon={Library} title="No collections yet">
          A collection holds STIX objects. An administrator can create one.
        </Empty>
      }
    />
  );
}
