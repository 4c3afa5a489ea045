const MAX_LIST_ITEMS = 1000;
const WITHHELD = '(not recorded)';

/** An allowlist: strings in any other field are withheld, so a secret added later is never logged. */
const SAFE_NAMES = new Set(
  `added_before alias api_root_id begin changes collection collections created_at description end expires_at former_slugs id last_used_at max_tlp
   name permissions rights root slug source title username warnings`.split(/\s+/),
);

/** A request's or reply's fields without what may be a password, a hash, a token or a key. */
export function redact(value: unknown, isSafe = false): unknown {
  if (typeof value === 'string') return isSafe ? value : WITHHELD;
  if (Array.isArray(value)) {
    const items = value.slice(0, MAX_LIST_ITEMS).map((item) => redact(item, isSafe));
    return value.length > items.length ? [...items, `and ${value.length - items.length} more`] : items;
  }
  if (value === null || typeof value !== 'object') return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, field]) => [
      name,
      // The keys of permissions are collections, and their values rights.
      name === 'permissions' ? field : redact(field, SAFE_NAMES.has(name)),
    ]),
  );
}
