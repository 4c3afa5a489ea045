import { inBatches, selectColumn } from '../../db/batches.ts';
import type { Sql } from '../../platform/db.ts';
import { pathOf } from '../fields/values.ts';
import type { Caller } from '../operations/caller.ts';
import type { Reference } from '../operations/resources.ts';
import { type Named, type Names, namesOf } from './names.ts';
import { MAX_LISTED, OPERATOR, sentenceOf } from './sentence.ts';

const MAX_TEXT_LENGTH = 200;
/** Enough for every target of a scan and every value of a bulk marking. */
const MAX_LIST_LENGTH = 10_000;

// Only these values are copied. Any other field may hold a secret or a client's data, so just its name is kept.
const RECORDED_FIELDS = new Set(
  `id ref code name title username slug role status severity kind value values cidr scope label path dir method
  from to format tool profile targets range_id stage uncovered can_change_scope expires_at scans_paused starts_on
  ends_on time_zone excluded_ports retest_result deleted updated can_publish review review_required state decision
  finding_ids proposal_ids check_ids category new_path applies_to type discard_values is_default template_id
  standard unmasked print_evidence version require_second_factor access restricted subject`.split(/\s+/),
);

export interface Change {
  orgId: number;
  pentestId: number | undefined;
  /** Undefined for the operator's local commands. */
  actor: Pick<Caller, 'user' | 'key'> | undefined;
  address: string | undefined;
  action: string;
  summary: string;
  path: string;
  input: object;
  reply: unknown;
  names?: Names;
}

function shortened(value: unknown): unknown {
  if (typeof value === 'string')
    return [...value.slice(0, 2 * MAX_TEXT_LENGTH)].slice(0, MAX_TEXT_LENGTH).join('');
  if (Array.isArray(value)) return value.slice(0, MAX_LIST_LENGTH).map(shortened);
  return typeof value === 'object' && value !== null ? undefined : value;
}

function detailsOf({ input, reply, pentestId }: Change): Record<string, unknown> {
  // The reply identifies the changed row, and the input holds the requested change.
  const { id, ref, code, name, title, value, cidr, path, deleted, updated } = (reply ?? {}) as Record<
    string,
    unknown
  >;
  const named = Object.entries({ id, ref, code, name, title, value, cidr, path, deleted, updated, ...input });
  const recorded = named
    .filter(([field]) => RECORDED_FIELDS.has(field))
    // Outside an engagement, a code is a second factor's.
    .filter(([field]) => field !== 'code' || pentestId !== undefined)
    .map(([field, given]) => [field, shortened(given)]);
  const { items, fields: custom = {} } = input as { items?: unknown[]; fields?: object };
  // `seen` is a condition of the change, and no part of it.
  const fields = Object.keys(input)
    .filter((field) => field !== 'seen')
    .flatMap((field) => (field === 'fields' ? Object.keys(custom).map(pathOf) : field));
  return { ...Object.fromEntries(recorded), items: items?.length, fields };
}

/** What only the reply identifies: a new import or range, or the organization that a session enters. */
function referencesInReply(reply: {
  id?: number;
  cidr?: string;
  import_id?: number;
  range?: { id: number };
  org?: { id?: number };
}): Reference[] {
  if (reply.org?.id) return [{ resource: 'org', id: reply.org.id }];
  if (reply.import_id) return [{ resource: 'import', id: reply.import_id }];
  const id = reply.cidr ? reply.id : reply.range?.id;
  return id ? [{ resource: 'range', id }] : [];
}

/** Leaves out what belongs to another engagement, whose destruction would not reach this entry. */
async function namesFor(sql: Sql, { names, pentestId, reply }: Change): Promise<Names> {
  const isOwn = (named: Named): boolean => named.pentestId === null || named.pentestId === pentestId;
  const replied = await namesOf(sql, referencesInReply(reply ?? {}));
  return {
    inPath: [...(names?.inPath ?? []), ...replied].filter(isOwn),
    chosen: (names?.chosen ?? []).filter(isOwn),
  };
}

/** The one place that writes the audit log. Call it in the transaction of the change. */
export async function recordChange(sql: Sql, change: Change): Promise<void> {
  const { orgId, pentestId = null, actor, address = null, action, summary, path } = change;
  const [user_id, username] = actor ? [actor.user.id, actor.user.username] : [null, OPERATOR];
  const details = detailsOf(change);
  const names = await namesFor(sql, change);
  const sentence = sentenceOf({ user_id, username, action, summary, path, details }, names);
  const moreNames = names.chosen.slice(MAX_LISTED).map(({ name }) => name);
  // Selected from the organization, because the change may have been to delete it.
  await sql`
    insert into tracker_audit_log (
      org_id, pentest_id, user_id, username, key_id, key_name, address, action, summary, path, details,
      sentence, more_names)
    select id, ${pentestId}, ${user_id}, ${username},
      ${actor?.key?.id ?? null}, ${actor?.key?.name ?? null}, ${address}, ${action}, ${summary}, ${path},
      ${JSON.stringify(details)}::text::jsonb, ${sentence}, ${moreNames.join('\n') || null}
    from tracker_orgs where id = ${orgId}`;
}

/** Keeps who did what and when, and drops whatever could name the client. */
export async function forgetDetails(sql: Sql, pentestId: number): Promise<void> {
  const entries = await selectColumn(
    sql,
    sql`select id from tracker_audit_log where pentest_id = ${pentestId}`,
  );
  for (const ids of inBatches(entries))
    await sql`
      update tracker_audit_log set details = '{}', key_name = null, sentence = null, more_names = null
      where id = any(${ids}::bigint[])`;
}
