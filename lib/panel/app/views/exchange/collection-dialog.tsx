import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { TlpName } from '../../../../taxii/tlp/levels.ts';
import type { Collection } from '../../../../taxii/v2/collections.ts';
import { useLoad } from '../../data/load.ts';
import { FormDialog } from '../../ui/dialog.tsx';
import { Loaded, Notice } from '../../ui/feedback.tsx';
import { Checkbox, SelectField, TextArea, TextField } from '../../ui/fields.tsx';
import type { Entries } from '../../ui/form.tsx';
import { useSharedRecord } from '../../ui/shared-record.tsx';
import { exchange } from './connection.ts';
import { useCreationById } from './creations.ts';
import { TLP_CHOICES } from './marking.tsx';

interface Props {
  /** The one to edit. Without it, a collection is created. */
  collection?: Collection;
  onClose(): void;
}

export function CollectionDialog({ collection: latest, onClose }: Props): JSX.Element {
  const [collection] = useState(latest);
  // The level limits what the public reads.
  const shared = useSharedRecord('this collection', collection, { together: ['is_public', 'max_tlp'] });
  const { management } = exchange;
  const roots = useLoad(
    async () => (await management.listApiRoots()).sort((a, b) => +b.default - +a.default),
    [],
  );
  const createOnce = useCreationById();
  const [rootId, setRootId] = useState(collection?.api_root_id);
  const [access, setAccess] = useState({
    is_public: collection?.is_public ?? false,
    is_public_write: collection?.is_public_write ?? false,
    hidden: collection?.hidden ?? false,
  });
  // Until a level is chosen, the field shows the one that the server would give.
  const [chosenTlp, setChosenTlp] = useState<string | undefined>(collection?.max_tlp ?? undefined);
  const maxTlp = chosenTlp ?? (access.is_public && !collection?.is_public ? 'clear' : '');
  const root = roots.data?.find(({ id }) => id === rootId) ?? roots.data?.[0];
  const isOpen = access.is_public || access.is_public_write;

  function save(entries: Entries): unknown {
    const fields = {
      title: entries.text('title'),
      alias: entries.optional('alias'),
      description: entries.optional('description'),
      max_tlp: (maxTlp || null) as TlpName | null,
      ...access,
    };
    if (!collection) {
      return createOnce(
        (id) => management.addCollection(root?.id ?? 'default', { id, ...fields }),
        (id) => management.updateCollection(id, fields),
      );
    }
    return shared.save(entries.form, fields, (body) =>
      // Made public without a stated level, it would get the lowest.
      management.updateCollection(
        collection.id,
        body.is_public ? { ...body, max_tlp: fields.max_tlp } : body,
      ),
    );
  }
  const toggle = (name: keyof typeof access, label: string): JSX.Element => (
    <Checkbox
      label={label}
      name={name}
      checked={access[name]}
      onChange={(event) => setAccess({ ...access, [name]: event.currentTarget.checked })}
    />
  );
  return (
    <FormDialog
      title={collection ? 'Edit collection' : 'New collection'}
      submit={collection ? shared.submit : 'Create'}
      onClose={onClose}
      onSubmit={save}
    >
      <TextField label="Title" name="title" required defaultValue={collection?.title} />
      {!collection && (
        <Loaded load={roots}>
          {(all) =>
            all.length === 0 ? (
              <Notice tone="warn">Create an API root first.</Notice>
            ) : (
              <SelectField
                label="API root"
                choices={all.map(({ id, title }) => [id, title] as const)}
                chosen={root?.id}
                onChoose={setRootId}
              />
            )
          }
        </Loaded>
      )}
      <TextField
        label="Alias"
        name="alias"
        defaultValue={collection?.alias ?? ''}
        hint="A short name that stands for its UUID in addresses."
      />
      <TextArea label="Description" name="description" defaultValue={collection?.description ?? ''} />
      {toggle('is_public', 'Anyone can read, without an account')}
      {toggle('is_public_write', 'Anyone can write, without an account')}
      {toggle('hidden', 'Hidden from all who have no right on it')}
      {isOpen && access.hidden && (
        <Notice tone="warn">While it is hidden, being public opens it to nobody.</Notice>
      )}
      {isOpen && !access.hidden && root?.is_public === false && (
        <Notice tone="warn">
          Its API root is private. That keeps it out of lists, but anyone who has its address gets in.
        </Notice>
      )}
      <SelectField
        label="Highest TLP level"
        name="max_tlp"
        hint="Objects above it are refused, and those already there are not shown to the public."
        choices={[['', 'No limit'], ...TLP_CHOICES]}
        chosen={maxTlp}
        onChoose={setChosenTlp}
      />
      {shared.conflicts}
    </FormDialog>
  );
}
