import './reference.css';
import { Download } from 'lucide-preact';
import type { JSX } from 'preact';
import { api } from '../../data/client.ts';
import { saveFile } from '../../data/transfer.ts';
import { hrefOf, useLocation } from '../../navigation/location.ts';
import { ActionButton } from '../../ui/button.tsx';
import { Empty, Loaded } from '../../ui/feedback.tsx';
import { FilterControl } from '../../ui/filters.tsx';
import { Card, Page } from '../../ui/layout.tsx';
import { type Description, useDescription } from './description.ts';

function Topics({ topics, operations }: Description): JSX.Element {
  const { q = '', topic: chosen } = useLocation().query;
  const words = q.toLowerCase().split(/\s+/);
  const matches = operations.filter(({ method, path, summary, tags }) => {
    const text = `${method} /api/v1${path} ${summary} ${tags}`.toLowerCase();
    return (!chosen || tags.includes(chosen)) && words.every((word) => text.includes(word));
  });
  return (
    <>
      <div class="row toolbar">
        <FilterControl name="q" label="Search operations" />
        <FilterControl name="topic" label="Topic" choices={topics} />
      </div>
      {matches.length === 0 && <Empty title="Nothing matches">Try part of a path, such as findings.</Empty>}
      {topics
        .filter((topic) => matches.some(({ tags }) => tags.includes(topic)))
        .map((topic) => (
          <Card key={topic} title={topic}>
            <ul class="rows">
              {matches
                .filter(({ tags }) => tags.includes(topic))
                .map(({ operationId, method, path, summary }) => (
                  <li key={operationId} class="reference-operation">
                    <code class="muted">{method}</code>
                    <code>{path}</code>
                    <a class="row-link" href={hrefOf(`/api/${operationId}`)}>
                      {summary}
                    </a>
                  </li>
                ))}
            </ul>
          </Card>
        ))}
    </>
  );
}

export default function Operations(): JSX.Element {
  const download = async (): Promise<void> =>
    saveFile('openapi.json', await (await api.send('GET /openapi.json')).blob());
  return (
    <Page
      title="API reference"
      actions={
        <ActionButton icon={Download} action={download}>
          openapi.json
        </ActionButton>
      }
    >
      <p class="muted">
        Paths are under <code>/api/v1</code>. Send an API key as <code>Authorization: Bearer</code>.
      </p>
      <Loaded load={useDescription()}>{(description) => <Topics {...description} />}</Loaded>
    </Page>
  );
}
