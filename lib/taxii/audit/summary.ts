import type { AuditEntry } from './replies.ts';

const MAX_SUMMARY_LENGTH = 200;

function spell(fields: object): string[] {
  return Object.entries(fields).map(
    ([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
}

/** A one-line summary of an entry's details, for the CLI and the panel. */
export function summarise({ action, details }: AuditEntry): string {
  if (action === 'objects.post')
    return `${details.new} new, ${details.unchanged} unchanged, ${details.refused} refused`;
  const {
    target,
    request,
    result = {},
    objects,
    ...rest
  } = details as Record<string, Record<string, unknown>>;
  const { title, name, username, deleted, changes, imported } = result;
  const gist = { deleted, imported, username, title, name, changes, ...target, ...rest };
  const given = Object.entries({ ...gist, ...(imported === undefined && request) });
  const shown = given.filter(([field, value]) => value !== undefined && field !== 'dry_run');
  const ids = Object.values(objects ?? {}).flat();
  const line = [...ids, ...spell(Object.fromEntries(shown))].join(', ');
  return line.length > MAX_SUMMARY_LENGTH ? `${line.slice(0, MAX_SUMMARY_LENGTH - 1)}…` : line;
}
