import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import type { ScopeList } from '../../../../../tracker/scope/reading/list.ts';
import { Button } from '../../../ui/button.tsx';
import { Checkbox } from '../../../ui/fields.tsx';
import { Form } from '../../../ui/form.tsx';
import { formatCount, plural } from '../../../ui/format.ts';
import { PageButtons } from '../../../ui/list.tsx';
import { type Choices, chooseAll, chooseOne, type Side, type Value, withChoice } from './choices.ts';
import { columnGroupsOf } from './columns.ts';
import { type Line, linesOf, pagesOf } from './lines.ts';
import { GroupChoice, ValueChoice } from './rows.tsx';

interface ReviewProps {
  list: ScopeList;
  choices: Choices;
  onChoose(choices: Choices): void;
  pairsAreRanges: boolean;
  onPair(pairsAreRanges: boolean): void;
  onBack(): void;
  onConfirm(values: Value[]): Promise<void>;
}

export function Review({
  list,
  choices,
  onChoose,
  pairsAreRanges,
  onPair,
  onBack,
  onConfirm,
}: ReviewProps): JSX.Element {
  const [search, setSearch] = useState('');
  const [view, setView] = useState<{ page: number; focus?: number }>({ page: 0 });
  const lines = useMemo(() => linesOf(list), [list]);
  const matching = useMemo(
    () => lines.filter(({ source }) => source.toLowerCase().includes(search.toLowerCase())),
    [lines, search],
  );
  const pages = useMemo(() => pagesOf(matching), [matching]);
  const values = useMemo(() => list.entries.map((entry) => withChoice(entry, choices)), [list, choices]);
  const valuesAt = (indexes: number[]): Value[] => indexes.map((at) => values[at] as Value);
  const on = (wanted?: Side): Value[] => values.filter(({ side }) => side === wanted);
  const undecided = on(undefined);

  useLayoutEffect(() => {
    const row = document.querySelector(`[data-value="${view.focus}"]`);
    (row?.querySelector<HTMLElement>(':checked') ?? row?.querySelector('input'))?.focus();
  }, [view]);

  function goTo(at: number | undefined, among: Line[][]): void {
    if (at === undefined) return;
    setView({ page: among.findIndex((page) => page.some(({ own }) => own.includes(at))), focus: at });
  }

  function goToUndecided(): void {
    setSearch('');
    goTo(values.indexOf(undecided[0] as Value), pagesOf(lines));
  }

  async function confirm(): Promise<void> {
    if (undecided.length === 0) return onConfirm(values);
    throw new Error(
      `Choose In, Out or Leave for ${plural(undecided.length, 'more value')}, the first on line ${undecided[0]?.line}.`,
    );
  }

  const group = (name: string, members: Value[], words: string): JSX.Element => (
    <GroupChoice key={name} name={name} onChoose={(side) => onChoose(chooseAll(choices, members, side))}>
      {words}
    </GroupChoice>
  );
  const shownIndexes = matching.flatMap(({ own }) => own);
  const row = (at: number): JSX.Element => {
    const value = values[at] as Value;
    return (
      <ValueChoice
        key={at}
        at={at}
        value={value}
        original={list.entries[at]?.text ?? ''}
        onChoose={(side) => onChoose(chooseOne(choices, value, side))}
        onNext={() => goTo(shownIndexes[shownIndexes.indexOf(at) + 1], pages)}
        onCorrect={(correction) => onChoose({ ...choices, [value.key]: { correction } })}
      />
    );
  };
  const lineRow = ({ number, source, skipped, own, below }: Line): JSX.Element => (
    <li key={number} class={own.length > 0 ? undefined : 'scope-skipped'}>
      <small>{number}</small>
      <span class="prewrap">{source}</span>
      <div>
        {own.map(row)}
        {below.length > 0
          ? group(`below line ${number}`, valuesAt(below), `The ${plural(below.length, 'value')} below:`)
          : skipped.length > 0 &&
            !values[own[0] ?? -1]?.label && (
              <small>Skipped{own.length > 0 && `: ${skipped.join(', ')}`}</small>
            )}
      </div>
    </li>
  );
  const columns = useMemo(() => columnGroupsOf(list), [list]);

  return (
    <div class="stack">
      <p class="muted">
        Say for each value whether it is in scope, out of scope, or to be left as it is. On a value, the keys{' '}
        <kbd>I</kbd>, <kbd>O</kbd> and <kbd>L</kbd> choose and move on. What you set to Out by itself stays
        out when you choose for a group.
      </p>
      <div class="row">
        <output class="grow scope-counts">
          {formatCount(on('in_scope').length)} in, {formatCount(on('out_of_scope').length)} out,{' '}
          {formatCount(on('left').length)} left, {formatCount(undecided.length)} undecided
        </output>
        <input
          type="search"
          aria-label="Find lines"
          placeholder="Find lines"
          value={search}
          onInput={(event) => {
            setSearch(event.currentTarget.value);
            setView({ page: 0 });
          }}
        />
        <Button disabled={undecided.length === 0} onClick={goToUndecided}>
          First undecided
        </Button>
      </div>
      {list.entries.some(({ isPaired }) => isPaired) && (
        <Checkbox
          label="Two addresses on a line are the ends of a range"
          checked={pairsAreRanges}
          onChange={(event) => onPair(event.currentTarget.checked)}
        />
      )}
      <div class="scope-groups">
        {search
          ? group(
              'the lines found',
              valuesAt(shownIndexes),
              `${plural(shownIndexes.length, 'value')} on the lines found`,
            )
          : [
              ...columns.map(({ name, words, members }) =>
                group(name, valuesAt(members), `${words} (${plural(members.length, 'value')})`),
              ),
              group('all undecided', undecided, `All undecided (${plural(undecided.length, 'value')})`),
            ]}
      </div>
      <ol class="scope-lines" aria-label="The list, line by line">
        {pages[view.page]?.map(lineRow)}
      </ol>
      {pages.length > 1 && (
        <div class="row pager">
          <span class="muted grow">
            Page {formatCount(view.page + 1)} of {formatCount(pages.length)}
          </span>
          <PageButtons
            page={view.page + 1}
            pages={pages.length}
            onPage={(page) => setView({ page: page - 1 })}
          />
        </div>
      )}
      <Form
        key={undecided.length === 0}
        submit="Confirm scope"
        onSubmit={confirm}
        extra={<Button onClick={onBack}>Edit the text</Button>}
      />
    </div>
  );
}
