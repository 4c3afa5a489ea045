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

/** In order. A batch weighs at most `limit`, unless it is a single item. */
export function* batchesOf<Item>(
  items: Iterable<Item>,
  limit: number,
  weightOf: (item: Item) => number = () => 1,
): Generator<Item[]> {
  let [batch, total]: [Item[], number] = [[], 0];
  for (const item of items) {
    const weight = weightOf(item);
    if (total + weight > limit && batch.length > 0) {
      yield batch;
      [batch, total] = [[], 0];
    }
    batch.push(item);
    total += weight;
  }
  if (batch.length > 0) yield batch;
}
