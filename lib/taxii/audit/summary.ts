import type { AuditEntry } from './replies.ts';

const MAX_SUMMARY_LENGTH = 200;

const FIELD_WORDS = new Map([
  ['is_admin', 'administrator'],
  ['is_public', 'public'],
  ['is_public_write', 'anyone can write'],
  ['max_tlp', 'highest TLP level'],
  ['expires_at', 'expires'],
  ['interval_secs', 'seconds between runs'],
  ['api_root_id', 'API root'],
]);

function wordsFor(field: string): string {
  return FIELD_WORDS.get(field) ?? field.replaceAll('_', ' ');
}

function spellValue(value: unknown, nameOf: typeof wordsFor): string {
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (typeof value !== 'object' || value === null) return String(value ?? 'none');
  const items = Array.isArray(value) ? value.map((item) => spellValue(item, nameOf)) : spell(value, nameOf);
  return items.length > 1 || !Array.isArray(value) ? `(${items.join(', ') || 'none'})` : (items[0] ?? 'none');
}

function spell(fields: object, nameOf = wordsFor): string[] {
  // The keys of permissions are collections, whose names stay as they are.
  return Object.entries(fields).map(
    ([name, value]) => `${nameOf(name)}: ${spellValue(value, name === 'permissions' ? String : nameOf)}`,
  );
}

/** A one-line summary of an entry's details, for the CLI and the panel. */
export function summarise({ action, details }: AuditEntry): string {
  const counts = `${details.new} new, ${details.unchanged} unchanged, ${details.refused} refused`;
  if (action === 'objects.post') return counts;
  if (action === 'feed.store') return `Feed ${details.feed_id}: ${counts}`;
  const {
    target,
    request,
    result = {},
    objects,
    ...rest
  } = details as Record<string, Record<string, unknown>>;
  const { title, name, source, username, deleted, changes, imported } = result;
  const gist = { deleted, imported, username, title, name, source, changes, ...target, ...rest };
  const given = Object.entries({ ...gist, ...(imported === undefined && request) });
  const shown = given.filter(([field, value]) => value !== undefined && field !== 'dry_run');
  const ids = Object.values(objects ?? {}).flat();
  const line = [...ids, ...spell(Object.fromEntries(shown))].join(', ');
  return line.length > MAX_SUMMARY_LENGTH ? `${line.slice(0, MAX_SUMMARY_LENGTH - 1)}…` : line;
}
