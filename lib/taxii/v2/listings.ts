import { encodeCursor } from "./cursor.ts";
import { type Dialect, listed } from "./dialect.ts";
import { stixMediaType } from "./media-types.ts";
import { type Page, positionOf, type StoredVersion } from "./pages.ts";
import { joinObjects, taxiiText } from "./responses.ts";

/** One of the three ways in which a page of stored versions is shown. */
export interface Listing {
	key: "objects" | "versions";
	withBodies: boolean;
	toJson(row: StoredVersion): string;
}

/** As the object spelled it. Rows that another program wrote have only the instant. */
function versionOf(row: StoredVersion): string {
	return row.version_text ?? positionOf(row).version;
}

export const objectListing: Listing = {
	key: "objects",
	withBodies: true,
	toJson: ({ type, id, spec_version, spec_version_implied, body }) => {
		const stated =
			spec_version && !spec_version_implied
				? `"spec_version":${JSON.stringify(spec_version)},`
				: "";
		return joinObjects(
			`{"type":${JSON.stringify(type)},${stated}"id":${JSON.stringify(id)}}`,
			body ?? "{}",
		);
	},
};

export const manifestListing: Listing = {
	key: "objects",
	withBodies: false,
	toJson: (row) =>
		JSON.stringify({
			id: row.id,
			date_added: positionOf(row).dateAdded,
			version: versionOf(row),
			media_type: row.spec_version
				? stixMediaType(row.spec_version)
				: undefined,
		}),
};

export const versionListing: Listing = {
	key: "versions",
	withBodies: false,
	toJson: (row) => JSON.stringify(versionOf(row)),
};

export function pageResponse(
	{ items, more }: Page,
	{ key, toJson }: Listing,
	dialect: Dialect,
): Response {
	const [first, last] = [items[0], items.at(-1)];
	if (!first || !last)
		return taxiiText(JSON.stringify({ more, [key]: listed(dialect, []) }));

	const end = positionOf(last);
	const next = more ? `"next":"${encodeCursor(end)}",` : "";
	return taxiiText(
		`{"more":${more},${next}"${key}":[${items.map(toJson).join(",")}]}`,
		200,
		{
			"X-TAXII-Date-Added-First": positionOf(first).dateAdded,
			"X-TAXII-Date-Added-Last": end.dateAdded,
		},
	);
}
