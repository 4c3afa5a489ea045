import { base64url } from 'jose';
import { isStorable } from '../../formats/input/fields.ts';
import { toInstant } from '../../formats/text/timestamp.ts';

/** A position in a collection. Rows from OpenTAXII can share a `date_added`, hence `id` and `version`. */
export interface Position {
  dateAdded: string;
  id: string;
  version: string;
}

export function encodeCursor({ dateAdded, id, version }: Position): string {
  return base64url.encode(`${dateAdded}|${id}|${version}`);
}

function decodeEitherBase64(encoded: string): string {
  try {
    // A space is a plus sign that the client did not escape.
    const urlSafe = encoded.replace(/[+ ]/g, '-').replaceAll('/', '_').replaceAll('=', '');
    return new TextDecoder().decode(base64url.decode(urlSafe));
  } catch {
    return '';
  }
}

/** Also reads OpenTAXII's cursors, which have no version, so that paging continues after a migration. */
export function decodeCursor(cursor: string): Position | undefined {
  const [date = '', id, versionText] = decodeEitherBase64(cursor).split('|');
  const dateAdded = toInstant(date);
  const version = versionText === undefined ? 'infinity' : toInstant(versionText);
  return dateAdded && id && isStorable(id) && version ? { dateAdded, id, version } : undefined;
}
