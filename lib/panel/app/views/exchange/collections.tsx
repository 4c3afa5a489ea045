import { Library, Pencil, Plus } from 'lucide-preact';
import type { JSX } from 'preact';
import type { CollectionResource } from '../../../../client/taxii2.ts';
import type { CollectionReply } from '../../../../taxii/admin/directory-replies.ts';
import { hrefOf } from '../../navigation/location.ts';
import { DeleteButton, DialogButton } from '../../ui/dialog.tsx';
import { Empty } from '../../ui/feedback.tsx';
import { List } from '../../ui/list.tsx';
import { localPage } from '../../ui/local-page.ts';
import { Badge } from '../../ui/status.tsx';
import { CollectionDialog } from './collection-dialog.tsx';
import { exchange } from './connection.ts';

type Listed = CollectionResource & { root: string; rootTitle: string; managed?: CollectionReply };

async function listCollections(isAdmin: boolean): Promise<Listed[]> {
  const { taxii2, management } = exchange;
  const managed = new Map((isAdmin ? await management.listCollections() : []).map((each) => [each.id, each]));
  async function inRoot(root: string): Promise<Listed[]> {
    const [{ title }, collections] = await Promise.all([taxii2.root(root), taxii2.collections(root)]);
    return collections.map((each) => ({ ...each, root, rootTitle: title, managed: managed.get(each.id) }));
  }
  return (await Promise.all((await taxii2.rootNames()).map(inRoot))).flat();
}

function rightsOf({ can_read, can_write }: CollectionResource): string {
  if (can_read) return can_write ? 'Read and write' : 'Read';
  return can_write ? 'Write' : 'None';
}

function Badges({ collection }: { collection: CollectionReply }): JSX.Element {
  const { hidden, is_public, is_public_write, max_tlp, warnings } = collection;
  return (
    <>
      {hidden && <Badge>Hidden</Badge>} {!hidden && is_public && <Badge tone="warn">Anyone reads</Badge>}{' '}
      {!hidden && is_public_write && <Badge tone="warn">Anyone writes</Badge>}{' '}
      {!hidden && warnings.length > 0 && <Badge tone="warn">Public under a private root</Badge>}{' '}
      {max_tlp && <Badge>Up to TLP:{max_tlp.toUpperCase()}</Badge>}
    </>
  );
}

export function Collections({ isAdmin }: { isAdmin: boolean }): JSX.Element {
  return (
    <List<Listed>
      label="Collections"
      load={async (query) =>
        localPage(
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
              {each.managed && <Badges collection={each.managed} />}
            </>
          ),
        },
        { title: 'Alias', kind: 'minor', cell: ({ alias }) => <code>{alias}</code> },
        { title: 'API root', kind: 'minor', cell: ({ rootTitle }) => rootTitle },
        { title: 'Your rights', cell: rightsOf },
        isAdmin && {
          title: 'Actions',
          kind: 'actions',
          cell: ({ id, title, managed }) => (
            <div class="cell-buttons">
              {managed && (
                <DialogButton
                  kind="quiet"
                  icon={Pencil}
                  label={`Edit the collection ${title}`}
                  pinned
                  dialog={(close) => <CollectionDialog collection={managed} onClose={close} />}
                />
              )}
              <DeleteButton
                what={`the collection ${title}`}
                consequence="Its objects and the rights on it go too. This cannot be undone."
                action={() => exchange.management.deleteCollection(id)}
              />
            </div>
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
