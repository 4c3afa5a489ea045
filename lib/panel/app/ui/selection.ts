import { setQuery, usePlace } from '../navigation/location.ts';

export interface Selection<Item> {
  items: Item[];
  has(item: Item): boolean;
  set(items: Item[], selected: boolean): void;
  clear(): void;
}

/** The address's `selected`. Only what is on screen counts, so nothing unseen is ever changed. */
export function useSelection<Item extends { id: number }>(shown: Item[]): Selection<Item> {
  const { selected = '', page } = usePlace().query;
  const ids = new Set(selected.split(' ').map(Number));
  const has = ({ id }: Item): boolean => ids.has(id);
  const keep = (items: Item[]): void => setQuery({ page, selected: items.map(({ id }) => id).join(' ') });
  return {
    items: shown.filter(has),
    has,
    set: (items, isSelected) => keep(shown.filter((item) => (items.includes(item) ? isSelected : has(item)))),
    clear: () => keep([]),
  };
}
