export function addTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

/** Like `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item, Field extends keyof Item>(
  items: Item[],
  field: Field,
): Map<Item[Field], [Item, ...Item[]]> {
  const groups = new Map<Item[Field], [Item, ...Item[]]>();
  for (const item of items) addTo(groups, item[field], item);
  return groups;
}
