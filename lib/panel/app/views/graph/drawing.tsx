import { Maximize, ZoomIn, ZoomOut } from 'lucide-preact';
import type { JSX } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import type { GraphNode } from '../../../../tracker/graph/schemas.ts';
import { Button } from '../../ui/button.tsx';
import type { Tone } from '../../ui/status.tsx';
import { TYPE_LABELS } from '../search/hits.ts';
import { useCamera } from './camera.ts';
import { layOut, type Point } from './layout.ts';
import { edgeKey, type Subgraph } from './subgraph.ts';

const TONES: Record<GraphNode['type'], Tone> = {
  asset: 'accent',
  port: 'good',
  finding: 'bad',
  ip_range: 'warn',
  api_endpoint: 'low',
  observation: 'neutral',
};
const LABEL_LENGTH = 26;
const MAX_LABELLED_EDGES = 12;

const shortened = (label: string): string =>
  label.length > LABEL_LENGTH ? `${label.slice(0, LABEL_LENGTH - 1)}…` : label;

interface DrawingProps {
  subgraph: Subgraph;
  selected: string;
  onSelect(id: string): void;
  onExpand(id: string): void;
}

export function Drawing({ subgraph, selected, onSelect, onExpand }: DrawingProps): JSX.Element {
  const { nodes, edges } = subgraph;
  const previous = useRef(new Map<string, Point>());
  const places = useMemo(() => layOut(subgraph, previous.current), [String(nodes.map(({ id }) => id))]);
  previous.current = places;
  const { frame, transform, zoomBy, panBy, fit, bringIntoView } = useCamera(places, selected);

  function onKeyDown(event: KeyboardEvent, id: string): void {
    const act = {
      Enter: () => (id === selected ? onExpand(id) : onSelect(id)),
      ' ': () => onSelect(id),
      ArrowLeft: () => panBy(-60, 0),
      ArrowRight: () => panBy(60, 0),
      ArrowUp: () => panBy(0, -60),
      ArrowDown: () => panBy(0, 60),
    }[event.key];
    if (act) event.preventDefault();
    act?.();
  }
  const selectedEdges = new Set(edges.filter(({ from, to }) => from === selected || to === selected));

  return (
    <div class="stack">
      <div ref={frame} class="graph-frame">
        <svg
          aria-label="Graph"
          onPointerMove={(event) => event.buttons === 1 && panBy(-event.movementX, -event.movementY)}
          onWheel={(event) => {
            event.preventDefault();
            zoomBy(0.998 ** event.deltaY);
          }}
        >
          <marker
            id="graph-arrow"
            viewBox="0 0 8 8"
            refX="20"
            refY="4"
            markerWidth="8"
            markerHeight="8"
            markerUnits="userSpaceOnUse"
            orient="auto"
          >
            <path d="M0 1 8 4 0 7z" />
          </marker>
          <g transform={transform}>
            {edges.map((edge) => {
              const [from, to] = [places.get(edge.from), places.get(edge.to)];
              if (!from || !to) return null;
              const isNear = selectedEdges.has(edge);
              return (
                <g
                  key={edgeKey(edge)}
                  class={`graph-edge ${edge.implied ? '' : 'added'} ${isNear ? 'near' : ''}`}
                >
                  <line x1={from.x} y1={from.y} x2={to.x} y2={to.y} marker-end="url(#graph-arrow)" />
                  {(!edge.implied || (isNear && selectedEdges.size <= MAX_LABELLED_EDGES)) && (
                    <text x={(from.x + to.x) / 2} y={(from.y + to.y) / 2 + (edge.implied ? 3 : -8)}>
                      {shortened(edge.kind.replaceAll('_', ' '))}
                    </text>
                  )}
                </g>
              );
            })}
            {nodes.map(({ id, type, label }) => {
              const place = places.get(id) ?? { x: 0, y: 0 };
              return (
                // biome-ignore lint/a11y/useSemanticElements: SVG has no button
                <g
                  key={id}
                  role="button"
                  tabindex={0}
                  aria-label={`${TYPE_LABELS[type]} ${shortened(label)}`}
                  aria-pressed={id === selected}
                  class={`graph-node tone-${TONES[type]}`}
                  transform={`translate(${place.x} ${place.y})`}
                  onClick={() => onSelect(id)}
                  onDblClick={() => onExpand(id)}
                  onKeyDown={(event) => onKeyDown(event, id)}
                  onFocus={() => bringIntoView(place)}
                >
                  <title>{label}</title>
                  <circle class="graph-halo" r="13" />
                  <circle r="8" />
                  <text y="26">{shortened(label)}</text>
                </g>
              );
            })}
          </g>
        </svg>
        <div class="row graph-zoom">
          <Button icon={ZoomIn} label="Zoom in" onClick={() => zoomBy(1.3)} />
          <Button icon={ZoomOut} label="Zoom out" onClick={() => zoomBy(1 / 1.3)} />
          <Button icon={Maximize} label="Fit to view" onClick={fit} />
        </div>
      </div>
      <div class="row graph-legend">
        {[...new Set(nodes.map(({ type }) => type))].map((type) => (
          <small key={type} class={`graph-key tone-${TONES[type]}`}>
            {TYPE_LABELS[type]}
          </small>
        ))}
        <small>Dashed edges were added by hand. Drag to pan, double-click to expand.</small>
      </div>
    </div>
  );
}
