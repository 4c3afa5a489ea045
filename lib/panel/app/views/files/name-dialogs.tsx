import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { ApiError } from '../../../../client/http.ts';
import { api } from '../../data/client.ts';
import { useDrafts } from '../../data/draft.ts';
import { useLoad } from '../../data/load.ts';
import { FormDialog } from '../../ui/dialog.tsx';
import { Failure } from '../../ui/feedback.tsx';
import { Checkbox, SelectField, TextArea, TextField } from '../../ui/fields.tsx';
import type { Entries } from '../../ui/form.tsx';
import { draftNameOf, type Entry, fileCall, isTakenByFile, type Owner, pathIn } from './tree.ts';

interface Props {
  owner: Owner;
  folder: string;
  onClose(): void;
}

/** The API would read a slash as a step into a folder. */
function typedPath(folder: string, entries: Entries): string {
  const name = entries.text('path').trim();
  if (/[/\\]/.test(name))
    throw new ApiError(
      400,
      `name cannot contain a slash. Try ${JSON.stringify(name.replace(/[/\\]/g, '_'))}.`,
    );
  if (['', '.', '..'].includes(name)) throw new ApiError(400, 'name must not be blank, "." or ".."');
  return pathIn(folder, name);
}

/** Words a refusal of the path so that it is shown beside the name. */
function blameName(error: unknown): never {
  if (!(error instanceof ApiError)) throw error;
  const isTaken = /(already exists(; set overwrite to replace it)?|is a folder, not a file)$/.test(
    error.message,
  );
  throw new ApiError(
    error.status,
    isTaken ? 'name is already taken in that folder' : error.message.replace(/^new_path /, 'name '),
  );
}

export function NewFolderDialog({ owner, folder, onClose }: Props): JSX.Element {
  function create(entries: Entries): Promise<Entry> {
    const body = { path: typedPath(folder, entries) };
    return api
      .call(...fileCall(owner, 'POST /pentests/{pentest_id}/files/folders', { body }))
      .catch(blameName);
  }
  return (
    <FormDialog title="New folder" submit="Create" onClose={onClose} onSubmit={create}>
      <TextField label="Name" name="path" required />
    </FormDialog>
  );
}

export function NewFileDialog({ owner, folder, onClose }: Props): JSX.Element {
  function create(entries: Entries): Promise<Entry> {
    const body = { path: typedPath(folder, entries), content: entries.text('content') };
    const input = { body, headers: { 'If-None-Match': '*' } };
    return api.call(...fileCall(owner, 'PUT /pentests/{pentest_id}/files/write', input)).catch(blameName);
  }
  return (
    <FormDialog title="New text file" submit="Create" wide onClose={onClose} onSubmit={create}>
      <TextField label="Name" name="path" placeholder="notes.md" required />
      <TextArea label="Content" name="content" class="mono" rows={12} spellcheck={false} />
    </FormDialog>
  );
}

async function foldersOf(owner: Owner): Promise<string[]> {
  const query = { recursive: true, type: 'folder' } as const;
  const paths: string[] = [];
  for await (const { path } of api.items(...fileCall(owner, 'GET /pentests/{pentest_id}/files', { query })))
    paths.push(path);
  return paths;
}

export function MoveDialog({ owner, folder, entry, onClose }: Props & { entry: Entry }): JSX.Element {
  const { data: all = [], error, reload } = useLoad(() => foldersOf(owner), [], { once: true });
  const folders = [...new Set(['', ...all, folder])].filter(
    (path) => !`${path}/`.startsWith(`${entry.path}/`),
  );
  const drafts = useDrafts();
  const [target, setTarget] = useState(folder);
  /** The file that was in the way of the last attempt. Only this one may be replaced. */
  const [obstacle, setObstacle] = useState<string>();

  async function move(entries: Entries): Promise<void> {
    const new_path = typedPath(target, entries);
    const body = {
      path: entry.path,
      new_path,
      overwrite: new_path === obstacle && entries.checked('overwrite'),
    };
    const moved = await api
      .call(...fileCall(owner, 'POST /pentests/{pentest_id}/files/move', { body }))
      .catch((refusal) => {
        setObstacle(isTakenByFile(refusal) ? new_path : undefined);
        return blameName(refusal);
      });
    drafts.rename(draftNameOf(owner, entry.path), draftNameOf(owner, moved.path));
  }
  return (
    <FormDialog title={`Rename or move ${entry.name}`} submit="Save" onClose={onClose} onSubmit={move}>
      <TextField label="Name" name="path" defaultValue={entry.name} required />
      <SelectField
        label="Folder"
        choices={folders.map((path) => [path, path || 'All files'])}
        chosen={target}
        onChoose={setTarget}
      />
      <Failure error={error} retry={reload} />
      {obstacle && <Checkbox key={obstacle} label={`Replace ${obstacle}`} name="overwrite" />}
    </FormDialog>
  );
}
