import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { decodeText } from '../../../../formats/text/encoding.ts';
import { MAX_LIST_BYTES } from '../../../../taxii/lookup/limits.ts';
import { readList, type ValueList } from '../../../../taxii/lookup/list.ts';
import type { LookupReply } from '../../../../taxii/lookup/replies.ts';
import { useAction } from '../../data/action.ts';
import { createStore } from '../../data/store.ts';
import { setQuery } from '../../navigation/location.ts';
import { DropZone } from '../../ui/drop-zone.tsx';
import { Failure } from '../../ui/feedback.tsx';
import { TextArea } from '../../ui/fields.tsx';
import { Form } from '../../ui/form.tsx';
import { currentSession, exchange } from './connection.ts';
import { LookupResults } from './lookup-results.tsx';

interface Search extends Pick<ValueList, 'skipped'> {
  /** Of the session that made it. No other is shown it. */
  token: string | undefined;
  text: string;
  reply: LookupReply;
}

/** Kept for the way back from an object. Only in memory, so that no list is left in the browser. */
const latest = createStore<Search | undefined>(undefined);

async function search(text: string): Promise<void> {
  latest.set(undefined);
  setQuery({ page: undefined });
  const { values, skipped } = readList(text);
  if (values.length === 0)
    throw new Error('The list holds no address, block, domain name, URL, e-mail address or hash.');
  const token = currentSession()?.token;
  latest.set({ token, text, skipped, reply: await exchange.management.lookUp(values) });
}

async function textOf(file: File): Promise<string> {
  if (file.size > MAX_LIST_BYTES)
    throw new Error(`${file.name} is over ${MAX_LIST_BYTES / 1024 ** 2} MiB. Give it in parts.`);
  return decodeText(new Uint8Array(await file.arrayBuffer()), file.name);
}

export function Lookup(): JSX.Element {
  const kept = latest.use();
  const shown = kept?.token === currentSession()?.token ? kept : undefined;
  const [text, setText] = useState(shown?.text ?? '');
  const reading = useAction('Reading the list');
  const take = (files: File[]): unknown =>
    reading.run(async () => setText((await Promise.all(files.map(textOf))).join('\n')));
  return (
    <>
      <Form submit="Look up" onSubmit={() => search(text)}>
        <div class="exchange-lookup">
          <TextArea
            label="Values"
            hint="Addresses, blocks, domain names, URLs, e-mail addresses and file hashes, defanged or not. Paste a list, a table or a piece of a report."
            class="mono"
            rows={5}
            required
            spellcheck={false}
            value={text}
            onInput={(event) => setText(event.currentTarget.value)}
          />
          <DropZone label="Take them from a file" hint="Text or CSV" onFiles={take} />
        </div>
        <Failure error={reading.error} />
      </Form>
      {shown && <LookupResults reply={shown.reply} skipped={shown.skipped} />}
    </>
  );
}
