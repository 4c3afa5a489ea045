import { Download, File, FilePlus, Folder, FolderOpen, FolderPlus, Pencil } from 'lucide-preact';
import type { JSX } from 'preact';
import { api } from '../../data/client.ts';
import { useDrafts } from '../../data/draft.ts';
import { useCanEdit, useIdentity } from '../../data/session.ts';
import { saveDownload } from '../../data/transfer.ts';
import { hrefOf, useLocation } from '../../navigation/location.ts';
import { ActionButton } from '../../ui/button.tsx';
import { DeleteButton, DialogButton } from '../../ui/dialog.tsx';
import { Empty } from '../../ui/feedback.tsx';
import { formatBytes } from '../../ui/format.ts';
import { List } from '../../ui/list.tsx';
import { Badge, Time } from '../../ui/status.tsx';
import { MoveDialog, NewFileDialog, NewFolderDialog } from './name-dialogs.tsx';
import { TextFile } from './text-file.tsx';
import { draftNameOf, type Entry, fileCall, type Owner } from './tree.ts';
import { FileUploads } from './uploads.tsx';
import './files.css';

const NOT_TEXT = /\.(png|jpe?g|gif|webp|pdf|zip|gz|tgz|7z|docx?|xlsx?|pptx?|pcap(ng)?|apk|ipa|exe|mp4)$/i;

/** The open folder is the URL's `folder`, and an open text file its `file`. */
export function FileBrowser({ owner }: { owner: Owner }): JSX.Element {
  const canEdit = useCanEdit();
  const { can_reveal } = useIdentity();
  const place = useLocation();
  const { tab, folder = '', file } = place.query;
  const hrefTo = (query: { folder?: string; file?: string }): string => hrefOf(place.path, { tab, ...query });
  const here = { owner, folder };
  const steps = (file ?? folder).split('/').filter(Boolean);
  const download = (path: string, as: 'download' | 'zip' = 'download'): Promise<void> =>
    saveDownload(api.send(...fileCall(owner, `GET /pentests/{pentest_id}/files/${as}`, { query: { path } })));

  const drafts = useDrafts();
  const isEdited = (path: string): boolean => drafts.holdsText(draftNameOf(owner, path));

  async function remove(path: string): Promise<void> {
    await api.call(...fileCall(owner, 'DELETE /pentests/{pentest_id}/files', { query: { path } }));
    drafts.remove(draftNameOf(owner, path));
  }

  function name({ type, name, path }: Entry): JSX.Element {
    const Icon = type === 'folder' ? Folder : File;
    return (
      <span class="files-name">
        <Icon size={15} class="muted" />
        {type === 'file' && NOT_TEXT.test(name) ? (
          name
        ) : (
          <a class="row-link" href={hrefTo({ [type]: path })}>
            {name}
          </a>
        )}
        {isEdited(path) && <Badge tone="warn">Unsaved edit</Badge>}
      </span>
    );
  }

  function actions(entry: Entry): JSX.Element {
    const { type, name, path } = entry;
    return (
      <>
        <ActionButton
          kind="quiet"
          icon={Download}
          label={`Download ${name}`}
          action={() => download(path, type === 'folder' ? 'zip' : 'download')}
        />
        {canEdit && (
          <>
            <DialogButton
              kind="quiet"
              icon={Pencil}
              label={`Rename or move ${name}`}
              dialog={(close) => <MoveDialog {...here} entry={entry} onClose={close} />}
            />
            <DeleteButton
              what={name}
              consequence={
                <>
                  {type === 'folder' && 'Everything in it goes too. '}
                  {isEdited(path) && 'Your unsaved edit is discarded. '}
                  This cannot be undone.
                </>
              }
              action={() => remove(path)}
            />
          </>
        )}
      </>
    );
  }

  return (
    <div class="stack">
      <div class="row">
        <nav class="files-trail grow" aria-label="Folders">
          {['All files', ...steps].map((step, depth) =>
            depth === steps.length ? (
              <strong key={depth}>{step}</strong>
            ) : (
              <a key={depth} href={hrefTo({ folder: steps.slice(0, depth).join('/') })}>
                {step}
              </a>
            ),
          )}
        </nav>
        <ActionButton icon={Download} action={() => (file ? download(file) : download(folder, 'zip'))}>
          {file ? 'Download' : 'Download as zip'}
        </ActionButton>
        {!file && can_reveal && (
          <ActionButton
            icon={FolderOpen}
            action={() =>
              api.call(
                ...fileCall(owner, 'POST /pentests/{pentest_id}/files/reveal', { body: { path: folder } }),
              )
            }
          >
            Open on the server
          </ActionButton>
        )}
        {!file && canEdit && (
          <>
            <DialogButton icon={FilePlus} dialog={(close) => <NewFileDialog {...here} onClose={close} />}>
              New text file
            </DialogButton>
            <DialogButton icon={FolderPlus} dialog={(close) => <NewFolderDialog {...here} onClose={close} />}>
              New folder
            </DialogButton>
          </>
        )}
      </div>
      {canEdit && <FileUploads owner={owner} folder={file ? undefined : folder} />}
      {file ? (
        <TextFile key={file} owner={owner} path={file} />
      ) : (
        <List<Entry>
          key={folder}
          label="Files"
          inputs={[owner]}
          load={(query) =>
            api.call(
              ...fileCall(owner, 'GET /pentests/{pentest_id}/files', { query: { ...query, path: folder } }),
            )
          }
          keyOf={({ path }) => path}
          columns={[
            { title: 'Name', kind: 'main', sort: 'name', cell: name },
            {
              title: 'Size',
              kind: 'number',
              sort: 'size',
              cell: ({ type, size }) => type === 'file' && formatBytes(size),
            },
            {
              title: 'Changed',
              kind: 'minor',
              sort: 'modified_at',
              cell: (entry) => <Time at={entry.modified_at} />,
            },
            { title: 'Actions', kind: 'actions', cell: actions },
          ]}
          empty={
            <Empty icon={Folder} title={folder ? 'This folder is empty' : 'No files yet'}>
              Notes, tool output and documents from the client belong here.
            </Empty>
          }
        />
      )}
    </div>
  );
}
