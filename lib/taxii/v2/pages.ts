import type { Fragment, Sql } from "../../platform/db.ts";
import { toInstant } from "../../text/timestamp.ts";
import type { Position } from "./cursor.ts";
import type { Match, Paging } from "./parameters.ts";
import { isWantedVersion, preferIndexOrder, versionsOf } from "./selection.ts";

/** A page of objects ends with the one that takes it past this size. */
const MAX_PAGE_BYTES = 32 * 1024 * 1024;

export interface PageQuery {
	collectionId: string;
	match: Match;
	paging: Paging;
	withBodies: boolean;
}

/** Times are as the database prints them: most are never looked at, so they are not converted. */
export interface StoredVersion {
	id: string;
	type: string;
	spec_version: string | null;
	spec_version_implied: boolean | null;
	date_added: string;
	version: string;
	version_text: string | null;
	/** Null past the page's size limit. */
	body: string | null;
}

export interface Page {
	items: StoredVersion[];
	more: boolean;
}

export function positionOf({
	date_added,
	id,
	version,
}: StoredVersion): Position {
	return {
		dateAdded: toInstant(date_added) ?? date_added,
		id,
		version: toInstant(version) ?? version,
	};
}

/** The date, id and version that the page starts after. */
function startOf(sql: Sql, { addedAfter, after }: Paging): Fragment {
	if (after && (!addedAfter || after.dateAdded > addedAfter)) {
		return sql`${after.dateAdded}::timestamp, ${after.id}::text, ${after.version}::timestamp`;
	}
	return sql`${addedAfter ?? "-infinity"}::timestamp + interval '1 microsecond', '', '-infinity'::timestamp`;
}

/** A `from` item `o` that holds at least the first `count` matching rows, found by the best index. */
function candidates(
	sql: Sql,
	{ collectionId, match, paging }: PageQuery,
	count: number,
): Fragment {
	const start = startOf(sql, paging);
	const isWanted = isWantedVersion(sql, match);
	if (match.ids) {
		return sql`
      unnest(${match.ids}::text[]) wanted (id),
      lateral (select n.* from ${versionsOf(sql, collectionId, sql`wanted.id`)} order by n.id, n.version offset 0) o
      where (o.date_added, o.id, o.version) > (${start}) and ${isWanted}
        ${match.types ? sql`and o.type = any(${match.types}::text[])` : sql``}`;
	}
	if (match.types) {
		return sql`
      unnest(${match.types}::text[]) wanted (type),
      lateral (
        select o.* from opentaxii_stixobject o
        where o.collection_id = ${collectionId} and o.type <= wanted.type
          and (o.type, o.date_added, o.id, o.version) > (wanted.type, ${start}) and ${isWanted}
        order by o.type, o.date_added, o.id, o.version limit ${count}
      ) o`;
	}
	return sql`
    opentaxii_stixobject o
    where o.collection_id = ${collectionId} and (o.date_added, o.id, o.version) > (${start}) and ${isWanted}`;
}

function pageLength(rows: readonly StoredVersion[], limit: number): number {
	const full = rows.findIndex((row, at) => at === limit || row.body === null);
	if (full < 0) return rows.length;
	// A client that goes on with `added_after` would skip the rest of a run of equal dates.
	return (
		rows.findIndex((row) => row.date_added === rows[full]?.date_added) || full
	);
}

export async function readPage(sql: Sql, query: PageQuery): Promise<Page> {
	const count = query.paging.limit + 1;
	const body = query.withBodies
		? sql`case
        when sum(octet_length(serialized_data::text))
          over (rows between unbounded preceding and 1 preceding) >= ${MAX_PAGE_BYTES} then null
        else coalesce(serialized_data::text, '{}') end`
		: sql`''`;
	const [, rows] = await sql.batch([
		preferIndexOrder(sql),
		sql<StoredVersion[]>`
      select id, type, spec_version, spec_version_implied, date_added::text, version::text, version_text,
        ${body} as body
      from (select o.* from ${candidates(sql, query, count)} order by o.date_added, o.id, o.version limit ${count}) page`,
	]);
	const length = pageLength(rows, query.paging.limit);
	return { items: rows.slice(0, length), more: length < rows.length };
}
