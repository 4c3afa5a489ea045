import type { ComponentChildren, JSX } from 'preact';
import { Button } from './button.tsx';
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
