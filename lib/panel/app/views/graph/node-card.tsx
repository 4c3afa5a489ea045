import { Plus } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { labelOf } from '../../../../formats/text/words.ts';
import type { GraphNode } from '../../../../tracker/graph/schemas.ts';
import { api } from '../../data/client.ts';
import { useCanEdit } from '../../data/session.ts';
import { engagementHref } from '../../navigation/links.ts';
import { navigate, setQuery } from '../../navigation/location.ts';
import { ActionButton, Button } from '../../ui/button.tsx';
import { DeleteButton, FormDialog } from '../../ui/dialog.tsx';
import { TextArea, TextField } from '../../ui/fields.tsx';
import { hrefOfHit, TYPE_LABELS } from '../search/hits.ts';
import { NodePicker, type Picked } from './node-picker.tsx';
import { edgeKey, type Subgraph } from './subgraph.ts';

async function owningAsset({ type, resource_id }: GraphNode): Promise<number | null> {
  if (type === 'observation')
    return (await api.call('GET /observations/{observation_id}', { observation_id: resource_id })).asset_id;
  if (type === 'api_endpoint')
    return (await api.call('GET /api-endpoints/{endpoint_id}', { endpoint_id: resource_id })).asset_id;
  return null;
}

async function openPage(node: GraphNode): Promise<void> {
  navigate(
    hrefOfHit({ ...node, id: node.resource_id, title: node.label, asset_id: await owningAsset(node) }),
  );
}

function AddEdge({ from, onAdded }: { from: GraphNode; onAdded(): void }): JSX.Element {
  const [to, setTo] = useState<Picked | undefined>(undefined);
  return (
    <>
      <NodePicker icon={Plus} onPick={setTo}>
        Add an edge to…
      </NodePicker>
      {to && (
        <FormDialog
          title="New edge"
          submit="Add edge"
          onClose={() => setTo(undefined)}
          onSubmit={async (entries) => {
            await api.call('POST /edges', {
              body: { from: from.id, to: to.id, kind: entries.text('kind'), note: entries.optional('note') },
            });
            onAdded();
          }}
        >
          <p class="prewrap">
            From <strong>{from.label}</strong> to <strong>{to.label}</strong>
          </p>
          <TextField
            label="Kind"
            name="kind"
            required
            maxLength={100}
            hint="A label of your own, such as “trusts”."
          />
          <TextArea label="Note" name="note" />
        </FormDialog>
      )}
    </>
  );
}

export function NodeCard({
  node,
  subgraph,
  onExpand,
}: {
  node: GraphNode;
  subgraph: Subgraph;
  onExpand(): void;
}): JSX.Element {
  const canEdit = useCanEdit();
  const labels = new Map(subgraph.nodes.map(({ id, label }) => [id, label]));
  const edges = subgraph.edges
    .filter(({ from, to }) => from === node.id || to === node.id)
    .sort((a, b) => Number(a.implied) - Number(b.implied));
  return (
    <section class="card stack graph-card" aria-label="Selected node">
      <div>
        <small>
          {TYPE_LABELS[node.type]}
          {node.kind && ` · ${labelOf(node.kind)}`}
        </small>
        <h2>{node.label}</h2>
      </div>
      <div class="row">
        <ActionButton action={() => openPage(node)}>Open page</ActionButton>
        <Button onClick={onExpand}>Expand</Button>
        <Button href={engagementHref(node.pentest_id, 'graph', { node: node.id })}>Start here</Button>
        {canEdit && <AddEdge from={node} onAdded={onExpand} />}
      </div>
      <ul class="rows" aria-label="Edges">
        {edges.map((edge) => {
          const { id, from, to, kind, note } = edge;
          const other = from === node.id ? to : from;
          return (
            <li key={edgeKey(edge)} class="row">
              <div class="grow">
                <small>
                  {from === node.id ? '→' : '←'} {edge.implied ? labelOf(kind) : kind}
                </small>
                <button type="button" class="graph-link" onClick={() => setQuery({ selected: other })}>
                  {labels.get(other)}
                </button>
                {note && <p class="muted prewrap">{note}</p>}
              </div>
              {canEdit && id !== null && (
                <DeleteButton
                  what={`the edge “${kind}”`}
                  action={() => api.call('DELETE /edges/{edge_id}', { edge_id: id })}
                />
              )}
            </li>
          );
        })}
      </ul>
    </section>
  );
}
