import { transaction } from '../../db/transaction.ts';
import type { Db, Sql } from '../../platform/db.ts';
import { found } from '../operations/resources.ts';
import type { AssetKind } from '../values/asset-value.ts';
import { catalogueFor } from './catalogue.ts';

/** The part of its catalogue that an asset lacks: all of it at first, and again after its kind changes. */
async function missingChecks(sql: Sql, assetId: number): Promise<ReturnType<typeof catalogueFor>> {
  const rows = await sql<{ kind: AssetKind; refs: string[] }[]>`
    select kind, array(select ref from tracker_checks where asset_id = ${assetId}) as refs
    from tracker_assets where id = ${assetId}`;
  const { kind, refs } = found(rows, 'asset', assetId);
  return catalogueFor(kind).filter(({ ref }) => !refs.includes(ref));
}

/** Creates an asset's checks. The transaction must hold the engagement's lock. */
export async function openCatalogue(sql: Sql, pentestId: number, assetId: number): Promise<void> {
  const missing = await missingChecks(sql, assetId);
  if (missing.length === 0) return;
  await sql`
    insert into tracker_checks (pentest_id, asset_id, ref, category, title, guidance)
    select ${pentestId}, ${assetId}, entry->>'ref', entry->>'category', entry->>'title', entry->>'guidance'
    from jsonb_array_elements(${JSON.stringify(missing)}::text::jsonb) with ordinality missing (entry, place)
    order by place`;
}

/** A listing is a GET, so it takes the engagement's lock itself, and only when there is something to add. */
export async function openForListing(db: Db, pentestId: number, assetId: number): Promise<void> {
  if ((await missingChecks(db, assetId)).length === 0) return;
  await transaction(db, async (sql) => {
    const [changeable] = await sql`
      select id from tracker_pentests where id = ${pentestId} and status <> 'archived' for no key update`;
    if (changeable) await openCatalogue(sql, pentestId, assetId);
  });
}
