import type { Fragment, Sql } from '../../platform/db.ts';
import type { Account } from '../accounts/accounts.ts';
import { asUuid } from '../uuid.ts';
import { type Dialect, STATUS_ID_PREFIX } from './dialect.ts';
import { joinObjects } from './responses.ts';

const KEPT_HOURS = 24;
const DELETE_BATCH_ROWS = 200;
/** A longer list is left out whole, since clients check each list against its count. */
const MAX_LISTED_ITEMS = 250_000;

export interface StatusItem {
  id: string;
  version: string;
  message?: string | undefined;
}

interface Outcome {
  id: string;
  rootId: string;
  accountId: number | null;
  requestedAt: string;
  successes: StatusItem[];
  failures: StatusItem[];
}

interface Summary {
  id: string;
  status: 'pending' | 'complete';
  request_timestamp: string | null;
  total_count: number;
  success_count: number;
  failure_count: number;
  pending_count: number;
}

/** `details` is the JSON text of an object that holds the lists. */
export type PostStatus = Summary & { details: string };

function summaryColumns(sql: Sql): Fragment {
  return sql`
    id, coalesce(status::text, 'complete') as status, request_timestamp,
    coalesce(total_count, 0) as total_count, coalesce(success_count, 0) as success_count,
    coalesce(failure_count, 0) as failure_count, coalesce(pending_count, 0) as pending_count`;
}

function detailsOf(lists: Record<string, StatusItem[]>): string {
  const sent = Object.entries(lists).filter(
    ([, items]) => items.length > 0 && items.length <= MAX_LISTED_ITEMS,
  );
  return JSON.stringify(Object.fromEntries(sent));
}

/** `alongside` is sent in the same round trip. */
export async function recordStatus(sql: Sql, outcome: Outcome, alongside: Fragment): Promise<PostStatus> {
  const { id, rootId, accountId, requestedAt, successes, failures } = outcome;
  const details = detailsOf({ successes, failures });
  const insert = sql<[Summary]>`
    insert into opentaxii_job (
      id, api_root_id, account_id, status, request_timestamp, completed_timestamp,
      total_count, success_count, failure_count, pending_count, details)
    values (
      ${id}, ${rootId}, ${accountId}, 'complete', ${requestedAt}::timestamp,
      clock_timestamp() at time zone 'utc',
      ${successes.length + failures.length}, ${successes.length}, ${failures.length}, 0, ${details})
    returning ${summaryColumns(sql)}`;
  const [[summary]] = await sql.batch([insert, alongside]);
  return { ...summary, details };
}

/** OpenTAXII keeps a row for each posted object. */
async function inheritedDetails(sql: Sql, jobId: string): Promise<string> {
  const rows = await sql<{ stix_id: string; version: string; message: string | null; status: string }[]>`
    select stix_id, version, message, status::text from opentaxii_job_detail
    where job_id = ${jobId} order by stix_id, version`;
  const itemsThatAre = (status: string): StatusItem[] =>
    rows
      .filter((row) => row.status === status)
      .map(({ stix_id, version, message }) => ({ id: stix_id, version, message: message || undefined }));
  return detailsOf({
    successes: itemsThatAre('success'),
    failures: itemsThatAre('failure'),
    pendings: itemsThatAre('pending'),
  });
}

/**
 * A status lists object ids, so only its poster and administrators without a TLP limit may read it. If it has
 * no poster, any account without a TLP limit may.
 */
export async function findStatus(
  sql: Sql,
  rootId: string,
  name: string,
  caller: Account,
): Promise<PostStatus | undefined> {
  const id = asUuid(name.startsWith(STATUS_ID_PREFIX) ? name.slice(STATUS_ID_PREFIX.length) : name);
  const [row] = await sql<(Summary & { details: string | null })[]>`
    select ${summaryColumns(sql)}, details from opentaxii_job
    where id = ${id}::uuid and api_root_id = ${rootId}
      and (account_id = ${caller.id} or (${caller.max_tlp === null} and (${caller.is_admin} or account_id is null)))`;
  return row && { ...row, details: row.details ?? (await inheritedDetails(sql, row.id)) };
}

export function statusJson({ details, ...summary }: PostStatus, dialect: Dialect): string {
  const id = dialect.statusIdPrefix + summary.id;
  const request_timestamp = summary.request_timestamp ?? undefined;
  return joinObjects(JSON.stringify({ ...summary, id, request_timestamp }), details);
}

export async function forgetOldStatuses(sql: Sql): Promise<void> {
  for (let count = DELETE_BATCH_ROWS; count === DELETE_BATCH_ROWS; ) {
    ({ count } = await sql`
      delete from opentaxii_job where id = any(array(
        select id from opentaxii_job
        where coalesce(completed_timestamp, request_timestamp)
          < now() at time zone 'utc' - ${KEPT_HOURS}::int * interval '1 hour'
        limit ${DELETE_BATCH_ROWS}))`);
  }
}
