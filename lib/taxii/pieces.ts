// What a large post, an inbox message or a collection's deletion holds on the embedded database.
import type { Area, Splitting } from '../db/pieces.ts';

export const EXCHANGE_AREA: Area = 'taxii/';

/** A TAXII 2 collection's id is a UUID, and a TAXII 1 collection's a number. */
export function collectionAreas(...ids: (string | number)[]): Area[] {
  return ids.map((id) => `${EXCHANGE_AREA}${id}/`);
}

const CONTENTS = ['opentaxii_stixobject', 'content_blocks', 'collection_to_content_block', 'inbox_messages'];
/** Until its last statement a writer only reserves dates in these, which no reader is shown. */
const COLLECTIONS = ['opentaxii_collection', 'data_collections'];

/** For a write of several batches. A status or an audit entry is written in the last piece. */
export const inPieces: Splitting = {
  isLarge: true,
  needsRoom: true,
  start: async () => async (written) => {
    const hidden = written
      .filter(({ table, operation }) => !COLLECTIONS.includes(table) || operation !== 'UPDATE')
      .map(({ table }) => table);
    return hidden.every((table) => CONTENTS.includes(table)) ? { hidden } : undefined;
  },
};
