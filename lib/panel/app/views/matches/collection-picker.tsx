import { List } from 'lucide-preact';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Link } from '../../../../matches/schemas.ts';
import { useAction } from '../../data/action.ts';
import { Button } from '../../ui/button.tsx';
import { Failure } from '../../ui/feedback.tsx';
import { type Choice, SelectField, TextField } from '../../ui/fields.tsx';
import { Entries } from '../../ui/form.tsx';
import { connectAs } from '../exchange/connection.ts';

/** Each collection's id and title, with its API root where there are several. */
async function readableBy(username: string, password: string): Promise<Choice[]> {
  if (!username || !password) throw new Error('Type the TAXII username and password first.');
  const { taxii2 } = await connectAs(username, password);
  const roots = await taxii2.rootNames();
  async function inRoot(root: string): Promise<Choice[]> {
    const readable = (await taxii2.collections(root)).filter(({ can_read }) => can_read);
    return readable.map(({ id, title }) => [id, roots.length > 1 ? `${title} (${root})` : title]);
  }
  const choices = (await Promise.all(roots.map(inRoot))).flat();
  if (choices.length === 0) throw new Error(`The TAXII account ${username} may read no collection.`);
  return choices;
}

/** A form's `collection`: typed, or chosen from those that its `username` and `password` may read. */
export function CollectionPicker({ link }: { link?: Link }): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  const [choices, setChoices] = useState<Choice[] | undefined>(undefined);
  const { run, busy, error } = useAction('Listing the collections');
  useLayoutEffect(() => element.current?.querySelector('select')?.focus(), [choices]);
  async function list(): Promise<void> {
    const entries = new Entries(element.current?.closest('form') as HTMLFormElement);
    setChoices(await readableBy(entries.text('username'), entries.text('password')));
  }
  return (
    <div ref={element} class="stack">
      {choices ? (
        <SelectField label="Collection" name="collection" choices={choices} chosen={link?.collection} />
      ) : (
        <TextField
          label="Collection"
          name="collection"
          hint="Its title, alias or UUID"
          defaultValue={link?.collection}
          required
        />
      )}
      <div>
        <Button icon={List} busy={busy} onClick={() => busy || run(list)}>
          {choices ? 'List them again' : 'Choose from a list'}
        </Button>
      </div>
      <Failure error={error} />
    </div>
  );
}
