import { Plus } from 'lucide-preact';
import type { JSX } from 'preact';
import { api } from '../../data/client.ts';
import { useCanEditShared } from '../../data/session.ts';
import { hrefOf } from '../../navigation/location.ts';
import { DialogButton } from '../../ui/dialog.tsx';
import { Page } from '../../ui/layout.tsx';
import { WriteUpDialog } from '../findings/write-up-dialog.tsx';
import { WriteUpList } from './write-up-list.tsx';

export default function LibraryList(): JSX.Element {
  const create = useCanEditShared() && (
    <DialogButton
      kind="primary"
      icon={Plus}
      dialog={(close) => (
        <WriteUpDialog
          title="New write-up"
          draftName="new"
          onClose={close}
          save={(body, _, createOnce) =>
            createOnce((headers) =>
              api.call('POST /library', { body: { ...body, title: body.title ?? '' }, headers }),
            )
          }
        />
      )}
    >
      New write-up
    </DialogButton>
  );
  return (
    <Page title="Library" actions={create}>
      <WriteUpList hrefFor={(id) => hrefOf(`/library/${id}`)} />
    </Page>
  );
}
