import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { labelOf } from '../../../../text/words.ts';
import { usePentest } from '../../data/session.ts';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { Checkbox, Options } from '../../ui/fields.tsx';
import { Form } from '../../ui/form.tsx';
import { formatCount, plural } from '../../ui/format.ts';
import { Table } from '../../ui/table.tsx';
import { applyList } from './apply.ts';
import type { Reading } from './reader/list.ts';
import type { Side } from './reader/wording.ts';

const ROWS_AT_ONCE = 200;
const GROUPS_AT_ONCE = 5;

export type Corrections = Record<number, { side: Side; isTicked: boolean }>;
type Row = Reading & Corrections[number] & { id: number };

interface ReviewProps {
  readings: Reading[];
  corrections: Corrections;
  onCorrect(corrections: Corrections): void;
  onBack(): void;
  onApplied(): void;
}

/** The unticked values that share a doubt with others, largest groups first. */
function sharedDoubts(open: Row[]): [string, Row[]][] {
  const groups = new Map<string, Row[]>();
  for (const row of open)
    if (row.value && row.doubt) groups.get(row.doubt)?.push(row) ?? groups.set(row.doubt, [row]);
  return [...groups]
    .filter(([, rows]) => rows.length > 1)
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, GROUPS_AT_ONCE);
}

function Explanation({ value, kind, label, doubt, isText }: Row): JSX.Element {
  if (isText) return <span class="muted">Heading or text</span>;
  return (
    <>
      {value && <span class="mono">{value}</span>}{' '}
      <small>{[kind && labelOf(kind), value && label].filter(Boolean).join(' · ')}</small>
      {doubt && <div class="scope-doubt">{doubt}</div>}
    </>
  );
}

export function Review({ readings, corrections, onCorrect, onBack, onApplied }: ReviewProps): JSX.Element {
  const { id } = usePentest();
  const [onlyDoubts, setOnlyDoubts] = useState(false);
  const [limit, setLimit] = useState(ROWS_AT_ONCE);
  const rows = readings.map(
    (reading, at): Row => ({
      ...reading,
      id: at,
      isTicked: Boolean(reading.value) && !reading.doubt,
      ...corrections[at],
    }),
  );
  const ticked = rows.filter(({ isTicked }) => isTicked);
  const open = rows.filter(({ isTicked, isText }) => !isTicked && !isText);
  const openExclusions = open.filter(({ side }) => side === 'out_of_scope');
  const countOn = (wanted: Side): string => formatCount(ticked.filter(({ side }) => side === wanted).length);
  const shown = onlyDoubts ? rows.filter(({ doubt }) => doubt) : rows;
  const correct = (row: Row, side: Side, isTicked: boolean): void =>
    onCorrect({ ...corrections, [row.id]: { side, isTicked } });
  const decideAll = (group: Row[], side: Side): void =>
    onCorrect({
      ...corrections,
      ...Object.fromEntries(group.map((row) => [row.id, { side, isTicked: true }])),
    });

  async function confirm(): Promise<void> {
    if (ticked.length === 0) throw new Error('Nothing is ticked.');
    await applyList(id, ticked);
    onApplied();
  }

  const tick = (row: Row): JSX.Element => (
    <input
      type="checkbox"
      aria-label={`Use ${row.value}`}
      checked={row.isTicked}
      onChange={() => correct(row, row.side, !row.isTicked)}
    />
  );
  const decision = (row: Row): JSX.Element => (
    <select
      class={row.isTicked ? `scope-${row.side}` : 'muted'}
      aria-label={`Decision for ${row.value}`}
      onChange={(event) => correct(row, event.currentTarget.value as Side, true)}
    >
      <Options choices={['in_scope', 'out_of_scope']} chosen={row.side} />
    </select>
  );

  return (
    <Form submit="Confirm scope" onSubmit={confirm} extra={<Button onClick={onBack}>Edit the text</Button>}>
      <div class="row">
        <output class="grow">
          {countOn('in_scope')} in scope, {countOn('out_of_scope')} out of scope, {formatCount(open.length)}{' '}
          left unticked
        </output>
        <Checkbox
          label="Only doubtful lines"
          checked={onlyDoubts}
          onChange={() => setOnlyDoubts(!onlyDoubts)}
        />
      </div>
      {sharedDoubts(open).map(([doubt, group]) => (
        <div key={doubt} class="row">
          <span class="grow scope-doubt">
            {plural(group.length, 'value')} from line {group[0]?.line}: {doubt}
          </span>
          <Button onClick={() => decideAll(group, 'in_scope')}>All in scope</Button>
          <Button onClick={() => decideAll(group, 'out_of_scope')}>All out of scope</Button>
        </div>
      ))}
      <div class="scope-review">
        <Table<Row>
          label="How each line was read"
          items={shown.slice(0, limit)}
          columns={[
            { title: 'Use', cell: (row) => row.value && tick(row) },
            { title: 'Line', kind: 'minor', cell: ({ line }) => <span class="muted">{line}</span> },
            {
              title: 'As pasted',
              kind: 'main',
              cell: ({ source }) => <span class="muted">{source.slice(0, 300)}</span>,
            },
            { title: 'Read as', kind: 'main', cell: (row) => <Explanation {...row} /> },
            { title: 'Decision', cell: (row) => row.value && decision(row) },
          ]}
        />
      </div>
      {shown.length > limit && (
        <Button onClick={() => setLimit(limit + ROWS_AT_ONCE)}>
          Show more ({formatCount(shown.length - limit)} left)
        </Button>
      )}
      {openExclusions.length > 0 && (
        <Notice tone="warn">
          {plural(openExclusions.length, 'possible exclusion')} will not be saved, the first on line{' '}
          {openExclusions[0]?.line}. A range or wildcard in scope may still cover what was meant.
        </Notice>
      )}
    </Form>
  );
}
