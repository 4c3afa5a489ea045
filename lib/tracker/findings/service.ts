import { inBatchesOfText } from '../../db/batches.ts';
import type { Sql } from '../../platform/db.ts';
import { checkedValues } from '../fields/checking.ts';
import { orgOf } from '../fields/definitions.ts';
import type { GivenValues } from '../fields/schemas.ts';
import { withChanges } from '../fields/values.ts';
import type { Caller } from '../operations/caller.ts';
import { type Page, selectPage } from '../operations/lists.ts';
import { found } from '../operations/resources.ts';
import { changeAttachments } from './attachment-changes.ts';
import type { AttachmentChange } from './attachments.ts';
import { type Editor, userIdsOf } from './author.ts';
import { revise } from './history/revise.ts';
import { linkColumns } from './links.ts';
import { setLocations, typedPlaces } from './occurrences/locations.ts';
import { nextRating, type Rating, UNRATED } from './rating.ts';
import { readFindings } from './reading.ts';
import { reserveNumbers, reserveRefs } from './refs.ts';
import { setReview } from './review.ts';
import { type FindingVersion, getFindingRow } from './row.ts';
import type { Finding, FindingChanges, FindingInput, FindingQuery } from './schemas.ts';
import { findingConditions, findingOrder } from './selection.ts';
import { setStatusAndResult } from './status.ts';

export async function getFinding(sql: Sql, id: number): Promise<Finding> {
  return found(await readFindings(sql, [id]), 'finding', id);
}

export async function listFindings(sql: Sql, caller: Caller, query: FindingQuery): Promise<Page<Finding>> {
  const page = await selectPage<{ id: number }>(sql, query, {
    columns: sql`id`,
    from: sql`tracker_findings f`,
    where: await findingConditions(sql, caller, query, query.deleted),
    order: findingOrder(sql, query),
  });
  const ids = page.items.map(({ id }) => id);
  return { ...page, items: await readFindings(sql, ids) };
}

export function checkedFields(sql: Sql, pentestId: number, { fields }: FindingChanges): Promise<GivenValues> {
  return checkedValues(sql, orgOf(sql, pentestId), 'finding', fields);
}

/** The write-up's columns that these changes set, but for the custom fields. */
export async function toColumns(
  sql: Sql,
  pentestId: number,
  before: Rating,
  changes: FindingChanges,
): Promise<Partial<FindingVersion>> {
  const { affected_asset, tags, locations, status, retest_result, review, fields, ...texts } = changes;
  return {
    ...texts,
    ...(await linkColumns(sql, pentestId, { affected_asset, tags })),
    ...nextRating(before, changes),
  };
}

/** Gives the new finding's id. */
export async function createFinding(
  sql: Sql,
  editor: Editor,
  pentestId: number,
  input: FindingInput,
  attachments: AttachmentChange[] = [],
): Promise<number> {
  const { username, key_id, key_name } = editor.author;
  const [ref] = await reserveRefs(sql, pentestId, 1);
  const row = {
    ...(await toColumns(sql, pentestId, UNRATED, input)),
    fields: withChanges({}, await checkedFields(sql, pentestId, input)),
    ...{ pentest_id: pentestId, ref, status: input.status ?? 'open', editors: userIdsOf(editor) },
    ...{ created_by: username, created_key_id: key_id, created_by_key: key_name },
  };
  const [{ id }] = await sql<[{ id: number }]>`insert into tracker_findings ${sql(row)} returning id`;
  const locations = input.locations?.length ? input.locations : [null];
  const finding = await getFindingRow(sql, id);
  for (const batch of inBatchesOfText<string | null>(locations, (location) => location?.length ?? 0)) {
    const first = await reserveNumbers(sql, pentestId, batch.length);
    await sql`${typedPlaces(
      sql,
      finding,
      batch,
      batch.map((_, at) => first + at),
    )}`;
  }
  await changeAttachments(sql, editor, id, attachments);
  if (input.review) await setReview(sql, editor, id, input.review);
  return id;
}

/** Says whether anything changed. */
export async function updateFinding(
  sql: Sql,
  editor: Editor,
  id: number,
  changes: FindingChanges,
): Promise<boolean> {
  let { review } = changes;
  const edited = await revise(sql, editor, id, { action: 'edit' }, async (edit) => {
    // A client that echoes the unchanged review state with an edit does not approve that edit.
    if (review === edit.finding.review) review = undefined;
    const { pentest_id, fields } = edit.finding;
    await edit.set({
      ...(await toColumns(sql, pentest_id, edit.finding, changes)),
      fields: withChanges(fields, await checkedFields(sql, pentest_id, changes)),
    });
    if (changes.locations) await setLocations(edit, changes.locations);
    await setStatusAndResult(edit, changes);
  });
  return (review !== undefined && (await setReview(sql, editor, id, review))) || edited;
}
