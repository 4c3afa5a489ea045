import type { ComponentChildren, JSX } from 'preact';
import { Button } from './button.tsx';
import { Notice } from './feedback.tsx';
import { formatCount } from './format.ts';
import type { Selection } from './selection.ts';

interface SelectBoxProps<Item> {
  label: string;
  items: Item[];
  selection: Selection<Item>;
}

export function SelectBox<Item>({ label, items, selection }: SelectBoxProps<Item>): JSX.Element {
  const all = items.length > 0 && items.every(selection.has);
  return (
    <input
      type="checkbox"
      aria-label={label}
      checked={all}
      indeterminate={!all && items.some(selection.has)}
      onChange={() => selection.set(items, !all)}
    />
  );
}

interface BarProps {
  count: number;
  onClear(): void;
  children: ComponentChildren;
}

/** What can be done with the selected items. It stays in sight while the list scrolls. */
export function SelectionBar({ count, onClear, children }: BarProps): JSX.Element {
  return (
    <section class="row selection-bar" aria-label="Selection">
      <strong>{formatCount(count)} selected</strong>
      {children}
      <Button kind="quiet" onClick={onClear}>
        Clear
      </Button>
    </section>
  );
}

const NAMES_SHOWN = 5;

interface ChangedProps<Item> {
  selection: Selection<Item>;
  nameOf(item: Item): string;
}

/** For a selection's bar. The server refuses a decision on these until they are selected anew. */
export function ChangedSinceSelected<Item>({ selection, nameOf }: ChangedProps<Item>): JSX.Element | null {
  const { changed, renew } = selection;
  if (changed.length === 0) return null;
  const more = changed.length - NAMES_SHOWN;
  return (
    <Notice tone="warn">
      <span class="grow">
        Changed since you selected: {changed.slice(0, NAMES_SHOWN).map(nameOf).join(', ')}
        {more > 0 && ` and ${formatCount(more)} more`}
      </span>
      <Button onClick={renew}>Select the new {changed.length === 1 ? 'version' : 'versions'}</Button>
    </Notice>
  );
}

/** For a list that has no row of headings to hold the box. */
export function SelectAll<Item>(box: Omit<SelectBoxProps<Item>, 'label'>): JSX.Element {
  const label = 'Select all on this page';
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: SelectBox is the control
    <label class="row muted select-all">
      <SelectBox label={label} {...box} /> {label}
    </label>
  );
}
