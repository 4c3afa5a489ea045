import type { JSX } from 'preact';
import { pathOf } from '../../../../tracker/fields/values.ts';
import { api } from '../../data/client.ts';
import { useCustomFields } from '../../data/custom-fields.ts';
import { useLoad } from '../../data/load.ts';
import { Loaded } from '../../ui/feedback.tsx';
import { Card } from '../../ui/layout.tsx';

function Tag({ name }: { name: string }): JSX.Element {
  return <code>{`{{${name}}}`}</code>;
}

function Tags({ names }: { names: string[] }): JSX.Element {
  return (
    <div class="row">
      {names.map((name) => (
        <Tag key={name} name={name} />
      ))}
    </div>
  );
}

function Loops({ loops }: { loops: Record<string, string[]> }): JSX.Element {
  const custom = useCustomFields('finding').map(({ name }) => pathOf(name));
  return (
    <Card title="Loops">
      <p class="muted">
        What stands between <Tag name="#findings" /> and <Tag name="/findings" /> is printed for each finding,
        be it text, paragraphs or table rows. Each loop brings its own tags, and <Tag name="number" />. The
        loop over occurrences goes inside that over findings.
      </p>
      {Object.entries(loops).map(([list, names]) => (
        <details key={list} open={list === 'findings'}>
          <summary>
            <Tag name={`#${list}`} />
          </summary>
          <Tags names={list === 'findings' ? [...names, ...custom] : names} />
        </details>
      ))}
    </Card>
  );
}

export function TemplateHelp(): JSX.Element {
  const custom = useCustomFields('engagement');
  const own = (isBlock: boolean): string[] =>
    custom.filter(({ type }) => (type === 'markdown') === isBlock).map(({ name }) => pathOf(name));
  return (
    <Loaded load={useLoad(() => api.call('GET /org/report-template'), [])}>
      {({ text_placeholders, block_placeholders, loop_placeholders }) => (
        <>
          <Card title="Text tags">
            <p class="muted">These go anywhere, also in headers, footers, tables and text boxes.</p>
            <Tags names={[...text_placeholders, ...own(false)]} />
          </Card>
          <Card title="Block tags">
            <p class="muted">
              Give each a paragraph of its own. A name that ends in _section brings its heading.
            </p>
            <Tags names={[...block_placeholders, ...own(true)]} />
          </Card>
          <Loops loops={loop_placeholders} />
          <Card title="Conditions and language">
            <p class="muted">
              What stands between <Tag name="#cwe" /> and <Tag name="/cwe" /> is printed if that value is set,
              and after <Tag name="^cwe" /> if it is not. <Tag name="#severity = critical, high" /> tests for
              certain values.
            </p>
            <p class="muted">
              For another language, change the list of words at the end of the starter template. The manual’s
              page on Word templates has the rest.
            </p>
          </Card>
        </>
      )}
    </Loaded>
  );
}
