import './graph.css';
import { Route, Search, X } from 'lucide-preact';
import type { JSX } from 'preact';
import { useLoad } from '../../data/load.ts';
import { usePentest } from '../../data/session.ts';
import { engagementHref } from '../../navigation/links.ts';
import { navigate, setQuery, useLocation } from '../../navigation/location.ts';
import { Button } from '../../ui/button.tsx';
import { Loaded, Notice } from '../../ui/feedback.tsx';
import { Options } from '../../ui/fields.tsx';
import { plural } from '../../ui/format.ts';
import { Card, Page } from '../../ui/layout.tsx';
import { Drawing } from './drawing.tsx';
import { NodeCard } from './node-card.tsx';
import { NodePicker } from './node-picker.tsx';
import { Start } from './start.tsx';
import { edgeKey, loadSubgraph, MAX_DRAWN, type Subgraph } from './subgraph.ts';

const DEPTHS = [1, 2, 3, 4].map((depth) => [String(depth), `Within ${plural(depth, 'step')}`] as const);
/** Beyond this the earliest expansion is dropped, which bounds the drawing. */
const MAX_EXPANDED = 12;

function PathList({ paths }: Required<Pick<Subgraph, 'paths'>>): JSX.Element {
  if (paths.length === 0) return <Notice>No path of up to 6 steps was found between these two.</Notice>;
  return (
    <Card title={plural(paths.length, 'path')}>
      <ol class="rows">
        {paths.map(({ length, nodes, edges }) => (
          <li key={String(edges.map(edgeKey))} class="row">
            <span class="grow prewrap">{nodes.map(({ label }) => label).join('  ›  ')}</span>
            <span class="muted">{plural(length, 'step')}</span>
          </li>
        ))}
      </ol>
    </Card>
  );
}

function Explorer({ node }: { node: string }): JSX.Element {
  const { depth = '1', to, expanded: listed, selected } = useLocation().query;
  const expanded = listed?.split(',') ?? [];
  const question = { node, depth: Number(depth), to, expanded };
  const load = useLoad(() => loadSubgraph(question), [question]);
  const expand = (id: string): void =>
    setQuery({ expanded: [...new Set([...expanded, id])].slice(-MAX_EXPANDED).join(',') });
  return (
    <>
      <div class="row">
        {to ? (
          <Button icon={X} onClick={() => setQuery({ to: undefined })}>
            Back to neighbours
          </Button>
        ) : (
          <select
            aria-label="Depth"
            value={depth}
            onChange={({ currentTarget }) => setQuery({ depth: currentTarget.value })}
          >
            <Options choices={DEPTHS} chosen={depth} />
          </select>
        )}
        <NodePicker
          icon={Route}
          onPick={({ id }) => setQuery({ to: id, expanded: undefined }, { replace: false })}
        >
          Find paths to…
        </NodePicker>
        {listed && <Button onClick={() => setQuery({ expanded: undefined })}>Collapse</Button>}
        {load.data && (
          <span class="muted push">
            {plural(load.data.nodes.length, 'node')}, {plural(load.data.edges.length, 'edge')}
          </span>
        )}
      </div>
      <Loaded load={load}>
        {(subgraph) => {
          const shown = subgraph.nodes.find(({ id }) => id === selected) ?? subgraph.nodes[0];
          return (
            <>
              {subgraph.deleted.includes(node) ? (
                <Notice tone="warn">The node that this graph started from has been deleted.</Notice>
              ) : (
                to &&
                subgraph.deleted.includes(to) && (
                  <Notice tone="warn">The node that the paths led to has been deleted.</Notice>
                )
              )}
              {!shown && <Start />}
              {subgraph.truncated && (
                <Notice tone="warn">
                  {subgraph.paths
                    ? 'The search was cut short, so there may be more paths.'
                    : `There is more than is drawn: the picture was cut at the ${MAX_DRAWN} nearest nodes.`}
                </Notice>
              )}
              {shown && (
                <div class="graph-view">
                  <Drawing
                    subgraph={subgraph}
                    selected={shown.id}
                    onSelect={(id) => setQuery({ selected: id })}
                    onExpand={expand}
                  />
                  <NodeCard node={shown} subgraph={subgraph} onExpand={() => expand(shown.id)} />
                </div>
              )}
              {subgraph.paths && <PathList paths={subgraph.paths} />}
            </>
          );
        }}
      </Loaded>
    </>
  );
}

export default function Graph(): JSX.Element {
  const pentestId = usePentest().id;
  const { node } = useLocation().query;
  return (
    <Page
      title="Graph"
      actions={
        <NodePicker
          kind="primary"
          icon={Search}
          onPick={({ id }) => navigate(engagementHref(pentestId, 'graph', { node: id }))}
        >
          Find a node
        </NodePicker>
      }
    >
      {node ? <Explorer key={node} node={node} /> : <Start />}
    </Page>
  );
}
