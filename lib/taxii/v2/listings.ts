import { concatBytes, utf8ToBytes } from '@noble/hashes/utils.js';
import type { Fragment, Sql } from '../../platform/db.ts';
import { encodeCursor } from './cursor.ts';
import { type Dialect, listed } from './dialect.ts';
import { stixMediaType } from './media-types.ts';
import type { ObjectPage } from './pages.ts';
import { taxiiText } from './responses.ts';

/** One of the three ways in which a page of stored versions is shown. */
export interface Listing {
  key: 'objects' | 'versions';
  /** The JSON of one stored row, as bytes: cutting and joining those needs no counting of characters. */
  item(sql: Sql): Fragment;
}

function instantText(sql: Sql, column: Fragment): Fragment {
  return sql`to_char(${column}, 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"')`;
}

/** The version as the object wrote it. Rows that another program stored have only the timestamp. */
function versionJson(sql: Sql): Fragment {
  return sql`to_json(coalesce(version_text, ${instantText(sql, sql`version`)}))`;
}

export const objectListing: Listing = {
  key: 'objects',
  // Three members are kept in columns, and the stored text follows them without its opening brace.
  // Rows with `version_text` passed our validation, so their members need no escaping, which is slow.
  item: (sql) => sql`
    textsend(case when version_text is not null
      then concat(
        '{"type":"', o.type, case when not spec_version_implied then '","spec_version":"' || spec_version end,
        '","id":"', o.id, '"')
      else concat(
        '{"type":', to_json(coalesce(o.type, split_part(o.id, '--', 1))),
        ',"spec_version":' || to_json(spec_version)::text, ',"id":', to_json(o.id))
      end)
    || coalesce(','::bytea || nullif(btrim(json_send(serialized_data), E'{ \\t\\r\\n'), '}'), '}')`,
};

export const manifestListing: Listing = {
  key: 'objects',
  item: (sql) => sql`
    textsend(concat(
      '{"id":', to_json(o.id), ',"date_added":"', ${instantText(sql, sql`date_added`)}, '","version":', ${versionJson(sql)},
      ',"media_type":' || to_json(${stixMediaType('')}::text || spec_version)::text, '}'))`,
};

export const versionListing: Listing = {
  key: 'versions',
  item: (sql) => sql`json_send(${versionJson(sql)})`,
};

const TAIL = utf8ToBytes(']}');

/** Works in place if there is room, because another buffer for each page causes full garbage collections. */
function enveloped(head: Uint8Array, { items, room = 0 }: ObjectPage): Uint8Array<ArrayBuffer> {
  if (head.length + TAIL.length > room) return concatBytes(head, items, TAIL);
  const whole = new Uint8Array(items.buffer, items.byteOffset, head.length + items.length + TAIL.length);
  whole.copyWithin(head.length, 0, items.length);
  whole.set(head);
  whole.set(TAIL, head.length + items.length);
  return whole;
}

export function pageResponse(page: ObjectPage | undefined, { key }: Listing, dialect: Dialect): Response {
  // Against the standard, since OpenCTI's connector and older Elastic crash on a page without `objects`.
  if (!page)
    return taxiiText(JSON.stringify({ more: false, [key]: key === 'objects' ? [] : listed(dialect, []) }));

  const { firstAdded, last, more } = page;
  const next = more ? `"next":"${encodeCursor(last)}",` : '';
  return taxiiText(enveloped(utf8ToBytes(`{"more":${more},${next}"${key}":[`), page), 200, {
    'X-TAXII-Date-Added-First': firstAdded,
    'X-TAXII-Date-Added-Last': last.dateAdded,
  });
}
