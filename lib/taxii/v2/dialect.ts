import type { Settings } from '../../config/settings.ts';

/** Everything that `legacy_responses` changes in TAXII 2. */
export interface Dialect {
  addedStatus: 201 | 202;
  statusIdPrefix: string;
  sendsEmptyLists: boolean;
}

export const STATUS_ID_PREFIX = 'status--';

const STANDARD: Dialect = { addedStatus: 202, statusIdPrefix: '', sendsEmptyLists: false };
const LEGACY: Dialect = { addedStatus: 201, statusIdPrefix: STATUS_ID_PREFIX, sendsEmptyLists: true };

export function dialectOf(settings: Settings): Dialect {
  return settings.legacy_responses ? LEGACY : STANDARD;
}

/** A list as a property's value. The standard forbids empty lists, and JSON leaves out `undefined`. */
export function listed<Item>(dialect: Dialect, items: Item[]): Item[] | undefined {
  return items.length > 0 || dialect.sendsEmptyLists ? items : undefined;
}
