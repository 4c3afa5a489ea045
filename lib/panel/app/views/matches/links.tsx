import { Link2, Unlink } from 'lucide-preact';
import type { JSX } from 'preact';
import { labelOf } from '../../../../formats/text/words.ts';
import type { Link } from '../../../../matches/schemas.ts';
import { api } from '../../data/client.ts';
import { useHasRole } from '../../data/session.ts';
import { DeleteButton, DialogButton, FormDialog } from '../../ui/dialog.tsx';
import { TextField } from '../../ui/fields.tsx';
import { Card } from '../../ui/layout.tsx';
import { Badge } from '../../ui/status.tsx';
import { Table } from '../../ui/table.tsx';
import { currentSession } from '../exchange/connection.ts';
import { CollectionPicker } from './collection-picker.tsx';

/** With `link`, it renews that one. */
export function LinkButton({ link }: { link?: Link }): JSX.Element {
  return (
    <DialogButton
      icon={Link2}
      dialog={(close) => (
        <FormDialog
          title="Link a collection"
          submit="Link"
          onClose={close}
          onSubmit={(entries) =>
            api.call('POST /org/intel-links', {
              body: {
                collection: entries.text('collection'),
                username: entries.text('username'),
                password: entries.text('password'),
              },
            })
          }
        >
          <p>
            Everyone in this organization will see what matches their engagements. Nothing is sent to the
            collection.
          </p>
          <TextField
            label="TAXII username"
            name="username"
            defaultValue={link?.username ?? currentSession()?.username}
            required
          />
          <TextField
            label="TAXII password"
            name="password"
            type="password"
            hint="Checked once, and not kept"
            required
          />
          <CollectionPicker link={link} />
        </FormDialog>
      )}
    >
      {link ? 'Link again' : 'Link a collection'}
    </DialogButton>
  );
}

export function Links({ links }: { links: Link[] }): JSX.Element {
  return (
    <Card title="Linked collections">
      <Table
        label="Linked collections"
        items={links}
        columns={[
          { title: 'Collection', kind: 'main', cell: ({ title }) => title },
          { title: 'TAXII account', kind: 'minor', cell: ({ username }) => username },
          { title: 'Linked by', kind: 'minor', cell: ({ created_by }) => created_by },
          {
            title: 'Status',
            cell: ({ status }) => (
              <Badge tone={status === 'working' ? 'good' : 'bad'}>{labelOf(status)}</Badge>
            ),
          },
          useHasRole('admin') && {
            title: 'Actions',
            kind: 'actions',
            cell: (link) => (
              <>
                {link.status !== 'working' && link.status !== 'collection_deleted' && (
                  <LinkButton link={link} />
                )}
                <DeleteButton
                  icon={Unlink}
                  verb="Unlink"
                  what={link.title}
                  consequence="No engagement of this organization will be matched against it. The collection stays."
                  action={() => api.call('DELETE /org/intel-links/{link_id}', { link_id: link.id })}
                />
              </>
            ),
          },
        ]}
      />
    </Card>
  );
}
