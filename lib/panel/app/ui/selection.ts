import { useState } from 'preact/hooks';
import { setQuery, useLocation } from '../navigation/location.ts';

export interface Selection<Item> {
  items: Item[];
  /** The selected items of which a newer version is on screen. */
  changed: Item[];
  has(item: Item): boolean;
  set(items: Item[], selected: boolean): void;
  /** Selects the versions that are on screen now. */
  renew(): void;
  clear(): void;
}

/**
 * The URL's `selected`. Only what is on screen counts, so nothing unseen is ever changed.
 * With `versionOf`, each item stays the version that was ticked, whatever is loaded later.
 */
export function useSelection<Item extends { id: number }>(
  shown: Item[],
  versionOf?: (item: Item) => string,
): Selection<Item> {
  const { selected = '', page } = useLocation().query;
  const ids = new Set(selected.split(' ').map(Number));
  const has = ({ id }: Item): boolean => ids.has(id);
  const keep = (items: Item[]): void => setQuery({ page, selected: items.map(({ id }) => id).join(' ') });
  const current = shown.filter(has);

  const [ticked, setTicked] = useState(() => new Map<number, Item>());
  for (const id of ticked.keys()) if (!ids.has(id)) ticked.delete(id);
  for (const item of current) if (!versionOf || !ticked.has(item.id)) ticked.set(item.id, item);
  const asTicked = (item: Item): Item => ticked.get(item.id) ?? item;

  return {
    items: current.map(asTicked),
    changed: current.filter((item) => versionOf?.(item) !== versionOf?.(asTicked(item))),
    has,
    set: (items, isSelected) => keep(shown.filter((item) => (items.includes(item) ? isSelected : has(item)))),
    renew: () => setTicked(new Map()),
    clear: () => keep([]),
  };
}
