import { toInstant } from '../../formats/text/timestamp.ts';
import type { Sql } from '../../platform/db.ts';
import { nameApiRoots, type StoredApiRoot } from '../v2/root-names.ts';
import { counting, naming } from './check-wording.ts';

/** Keys are random, so the first of them are a fair sample. */
const SAMPLED_OBJECTS = 1000;

async function rootChecks(sql: Sql): Promise<string[]> {
  const stored = await sql<StoredApiRoot[]>`select * from opentaxii_api_root order by id`;
  const roots = nameApiRoots(stored);
  return [
    ...naming(
      'API roots that get no slug, because their title gives none or one that is reserved or taken',
      roots.filter(({ slug }) => slug === null).map(({ id }) => id),
    ),
    ...naming(
      'Only one API root can be the default, so these are served as ordinary roots',
      roots.filter((root, at) => stored[at]?.default && !root.default).map(({ id }) => id),
    ),
  ];
}

function isShifted({ version, text }: { version: string; text: string }): boolean {
  const { modified, created } = JSON.parse(text) ?? {};
  const stated = toInstant(String(modified ?? created));
  return stated !== undefined && stated !== version;
}

async function objectChecks(sql: Sql): Promise<string[]> {
  // Parsed here, because PostgreSQL's JSON operators fail on a stored \u0000.
  const sample = await sql<{ version: string; text: string }[]>`
    select version, serialized_data::text as text from opentaxii_stixobject
    where version is not null and serialized_data is not null order by pk limit ${SAMPLED_OBJECTS}`;
  const [counts] = await sql<[{ incomplete: number; future: number }]>`
    select
      count(*) filter (where date_added is null or version is null or serialized_data is null) as incomplete,
      count(*) filter (where date_added > clock_timestamp() at time zone 'utc') as future
    from opentaxii_stixobject`;
  return [
    ...counting(
      "Objects whose version column differs from their own timestamp, as when OpenTAXII's database was not on UTC. " +
        `They keep that version, and posting one again adds another. In a sample of ${sample.length}`,
      sample.filter(isShifted).length,
    ),
    ...counting(
      'Objects with NULL for date_added, version or content, which listings may leave out',
      counts.incomplete,
    ),
    ...counting(
      'Objects whose date_added is in the future. New ones in their collections are dated after them',
      counts.future,
    ),
  ];
}

async function statusChecks(sql: Sql): Promise<string[]> {
  const [{ old }] = await sql<[{ old: number }]>`
    select count(*) as old from opentaxii_job
    where coalesce(completed_timestamp, request_timestamp) < now() at time zone 'utc' - interval '24 hours'`;
  return counting('Statuses older than 24 hours, which the running server removes', old);
}

export async function taxii2Checks(sql: Sql): Promise<string[]> {
  return [...(await rootChecks(sql)), ...(await objectChecks(sql)), ...(await statusChecks(sql))];
}
