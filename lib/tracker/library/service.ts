import { Refusal } from '../../core/refusal.ts';
import { parseInput } from '../../formats/input/parse.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { checkedValues } from '../fields/checking.ts';
import { orgOf, readFields } from '../fields/definitions.ts';
import { filterConditions, valuesText } from '../fields/filter.ts';
import { withChanges } from '../fields/values.ts';
import { scoreVector } from '../findings/cvss/score.ts';
import { cvssVersionColumn } from '../findings/cvss/version-column.ts';
import { nextRating, type Rating, requireMetrics, UNRATED } from '../findings/rating.ts';
import type { FindingChanges, FindingInput } from '../findings/schemas.ts';
import { severities } from '../findings/severity.ts';
import type { Caller } from '../operations/caller.ts';
import { contains, orderBy, type Page, selectPage } from '../operations/lists.ts';
import type { Pentest } from '../operations/pentest.ts';
import { found } from '../operations/resources.ts';
import { MARKDOWN_FIELDS } from '../vocabularies.ts';
import { withNames } from './placeholders.ts';
import {
  type EntryChanges,
  type EntryQuery,
  entryChanges,
  type LibraryEntry,
  type WriteUp,
} from './schemas.ts';

export const ASSET_TAG = /^\s*asset:/i;

function entryColumns(sql: Sql): Fragment {
  return sql`
    id, title, severity, cvss_vector, cvss_score, cwe, description, impact, reproduction, remediation,
    "references", fields, tags, created_by, created_at, updated_at, ${cvssVersionColumn(sql)}`;
}

export async function getEntry(sql: Sql, id: number): Promise<LibraryEntry> {
  const rows = await sql<
    LibraryEntry[]
  >`select ${entryColumns(sql)} from tracker_library_entries where id = ${id}`;
  return found(rows, 'entry', id);
}

export async function listEntries(sql: Sql, orgId: number, query: EntryQuery): Promise<Page<LibraryEntry>> {
  const { q = '', severity, tag, field, sort } = query;
  const texts = sql`concat_ws(' ', title, cwe, tags, description, impact, reproduction, remediation, "references",
    ${valuesText(sql)})`;
  const words = [...new Set(q.split(/\s+/).filter(Boolean))];
  return selectPage<LibraryEntry>(sql, query, {
    columns: entryColumns(sql),
    from: sql`tracker_library_entries`,
    where: [
      sql`org_id = ${orgId}`,
      ...words.map((word) => contains(sql, word, [texts])),
      severity && sql`severity = any(${severity}::text[])`,
      tag && sql`string_to_array(lower(tags), ',') && array(select lower(unnest(${tag}::text[])))`,
      ...(field ? await filterConditions(sql, orgId, 'finding', field) : []),
    ],
    order: orderBy(sql, sort, {
      title: [sql`lower(title)`, sql`id`],
      severity: [sql`array_position(${[...severities]}::text[], severity)`, sql`id`],
      updated_at: [sql`updated_at`, sql`id`],
      id: [sql`id`],
    }),
  });
}

/** The columns that these changes set. */
export async function columnsOf(
  sql: Sql,
  orgId: number,
  { tags, fields, ...changes }: EntryChanges,
  before: Rating & Pick<WriteUp, 'fields'> = { ...UNRATED, fields: {} },
): Promise<Partial<WriteUp>> {
  if (tags?.some((tag) => ASSET_TAG.test(tag)))
    throw new Refusal('invalid', 'tags must not name an asset: the library serves every engagement');
  requireMetrics(before, changes);
  return {
    ...changes,
    ...(tags && { tags: tags.join(',') }),
    ...nextRating(before, changes),
    fields: withChanges(before.fields, await checkedValues(sql, orgId, 'finding', fields)),
  };
}

export async function createEntry(
  sql: Sql,
  { org, user }: Caller,
  writeUp: Partial<WriteUp>,
  source_pentest_id: number | null = null,
): Promise<LibraryEntry> {
  const [entry] = await sql<[LibraryEntry]>`
    insert into tracker_library_entries ${sql({ ...writeUp, source_pentest_id, org_id: org.id, created_by: user.username })}
    returning ${entryColumns(sql)}`;
  return entry;
}

export async function updateEntry(
  sql: Sql,
  orgId: number,
  entry: LibraryEntry,
  changes: EntryChanges,
): Promise<LibraryEntry> {
  if (Object.keys(changes).length === 0) return entry;
  const [updated] = await sql<[LibraryEntry]>`
    update tracker_library_entries set ${sql(await columnsOf(sql, orgId, changes, entry))}, updated_at = clock_timestamp()
    where id = ${entry.id} returning ${entryColumns(sql)}`;
  return updated;
}

export async function deleteEntry(sql: Sql, id: number): Promise<void> {
  await sql`delete from tracker_library_entries where id = ${id}`;
}

/** A new finding's fields. What was given wins over the entry. */
function findingFrom(entry: LibraryEntry, given: FindingChanges): FindingInput {
  const { title, cwe, description, impact, reproduction, remediation, references } = entry;
  return {
    ...{ title, cwe, description, impact, reproduction, remediation, references },
    tags: entry.tags.split(',').filter(Boolean),
    cvss_vector: entry.cvss_vector ? scoreVector(entry.cvss_vector) : null,
    // A vector that is given brings its own severity.
    severity: given.cvss_vector ? null : entry.severity,
    ...given,
    fields: { ...entry.fields, ...given.fields },
  };
}

/** The same, with the engagement's names filled in. Those may make a text too long. */
export async function findingFor(
  sql: Sql,
  pentest: Pentest,
  entry: LibraryEntry,
  given: FindingChanges,
): Promise<FindingInput> {
  const custom = await readFields(sql, orgOf(sql, pentest.id), 'finding');
  const input = findingFrom(withNames(entry, pentest, custom), given);
  const texts = (['title', ...MARKDOWN_FIELDS] as const).map((field) => [field, input[field]]);
  parseInput(entryChanges, Object.fromEntries(texts), 'field');
  return input;
}
