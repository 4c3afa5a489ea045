import { labelOf } from '../../../../formats/text/words.ts';
import './reference.css';
import type { JSX } from 'preact';
import type { ViewProps } from '../../navigation/routes.ts';
import { CopyButton } from '../../ui/button.tsx';
import { Empty, Loaded } from '../../ui/feedback.tsx';
import { Card, CodeBlock, Facts, Page } from '../../ui/layout.tsx';
import { curlOf } from './curl.ts';
import { type Content, type Description, type Operation, useDescription } from './description.ts';
import { SchemaFields } from './schema-fields.tsx';

function Contents({ content, named }: { content: Content; named: Description['named'] }): JSX.Element {
  return (
    <>
      {Object.entries(content).map(([type, { schema }]) => (
        <div key={type}>
          <small>{type}</small> {schema && <SchemaFields schema={schema} named={named} />}
        </div>
      ))}
    </>
  );
}

function Details({ operation, named }: { operation: Operation; named: Description['named'] }): JSX.Element {
  const { method, path, parameters, requestBody, responses } = operation;
  const curl = curlOf(operation, named);
  const asObject = {
    properties: Object.fromEntries(parameters.map(({ name, schema }) => [name, schema])),
    required: parameters.filter(({ required }) => required).map(({ name }) => name),
  };
  return (
    <>
      <CodeBlock>{`${method} /api/v1${path}`}</CodeBlock>
      <Facts
        facts={[
          ['Topic', operation.tags.join(', ')],
          [
            'Least role',
            operation['x-least-role'] === 'public'
              ? 'None, it is public'
              : labelOf(operation['x-least-role']),
          ],
          [
            'Keys for one engagement',
            operation['x-least-role'] !== 'public' &&
              (operation['x-one-engagement-keys'] ? 'Allowed' : 'Refused'),
          ],
        ]}
      />
      <Card title="Example" actions={<CopyButton text={curl} />}>
        <CodeBlock>{curl}</CodeBlock>
      </Card>
      {parameters.length > 0 && (
        <Card title="Parameters">
          <SchemaFields schema={asObject} named={named} />
        </Card>
      )}
      {requestBody && (
        <Card title="Body">
          <Contents content={requestBody.content} named={named} />
        </Card>
      )}
      {Object.entries(responses)
        .filter(([status]) => status !== 'default')
        .map(([status, { content }]) => (
          <Card key={status} title={`Reply ${status}`}>
            {content ? <Contents content={content} named={named} /> : <p class="muted">No content.</p>}
          </Card>
        ))}
      <p class="muted">
        A refusal changes nothing, and answers <code>{'{"error": "..."}'}</code>.
      </p>
    </>
  );
}

export default function OperationPage({ params }: ViewProps): JSX.Element {
  const load = useDescription();
  const operation = load.data?.operations.find(({ operationId }) => operationId === params.operation);
  return (
    <Page title={operation?.summary ?? 'Operation'} parent={{ label: 'API reference', href: '#/api' }} narrow>
      <Loaded load={load}>
        {({ named }) =>
          operation ? (
            <Details operation={operation} named={named} />
          ) : (
            <Empty title="This server has no such operation" />
          )
        }
      </Loaded>
    </Page>
  );
}
