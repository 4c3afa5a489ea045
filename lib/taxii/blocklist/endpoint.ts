import { webStreamOf } from '../../core/streams.ts';
import { reaching } from '../../db/pieces.ts';
import { compressible } from '../../http/compression.ts';
import { toRefusal } from '../../http/failure.ts';
import { readingInTurns } from '../../http/read-turns.ts';
import type { Exchange, TaxiiContext } from '../exchange.ts';
import { collectionAreas } from '../pieces.ts';
import { type CollectionAccess, ceilingFor, openCollection } from '../v2/access.ts';
import { indexValues } from '../v2/index-values.ts';
import { QueryParameters } from '../v2/parameters.ts';
import { prepareFilter } from '../v2/prepare-filter.ts';
import type { BlocklistQuery } from './batches.ts';
import { BLOCKLIST_KINDS, type BlocklistFormat, LEFT_OUT_HEADER, LISTED_HEADER } from './kinds.ts';
import { csvParts, textParts } from './parts.ts';
import { SeenTexts } from './seen-texts.ts';
import { survey } from './survey.ts';

const FORMATS = {
  txt: { mediaType: 'text/plain; charset=utf-8', partsOf: textParts },
  csv: { mediaType: 'text/csv; charset=utf-8', partsOf: csvParts },
};

function queryOf({ url }: Request, { caller, collection }: CollectionAccess): BlocklistQuery {
  const parameters = new QueryParameters(url);
  parameters.refuseUnknownFilters();
  const conditions = parameters.conditions();
  return {
    collectionId: collection.id,
    kind: parameters.choice('kind', BLOCKLIST_KINDS),
    match: {
      ceiling: ceilingFor(caller, collection),
      levels: parameters.levels(),
      ids: parameters.ids(),
      types: parameters.types(),
      valueKeys: conditions.find(({ keys }) => keys)?.keys,
      versions: parameters.versions(),
      specVersions: parameters.specVersions(),
    },
    conditions,
    addedAfter: parameters.addedAfter(),
    now: new Date().toISOString(),
  };
}

function hasAlready(request: Request, digest: string): boolean {
  const tags = (request.headers.get('If-None-Match') ?? '').split(',');
  return tags.some((tag) => ['*', digest].includes(tag.trim().replace(/^W\/|"/g, '')));
}

export async function getBlocklist(
  exchange: Exchange,
  c: TaxiiContext,
  format: BlocklistFormat,
): Promise<Response> {
  const { logger } = exchange;
  const request = c.req.raw;
  const access = await openCollection(exchange, c, ['read']);
  const query = queryOf(request, access);
  const db = reaching(exchange.db, collectionAreas(query.collectionId));
  const { mediaType, partsOf } = FORMATS[format];
  const requester = exchange.requesterOf(c, access.caller);
  const reads = readingInTurns(db, requester);
  query.match = await prepareFilter(db, reads, { ...query, signal: request.signal });
  await indexValues(db, query.collectionId, request.signal);

  const seen = new SeenTexts();
  const { digest, listed, leftOut, whole } = await survey(db, requester, partsOf(reads, query, seen));
  const headers = {
    // Weak, because the same tag serves with and without gzip.
    ETag: `W/"${digest}"`,
    'Cache-Control': 'private, no-cache',
    [LISTED_HEADER]: String(listed),
    [LEFT_OUT_HEADER]: String(leftOut),
  };
  const countTaken = exchange.activity.countPoll(exchange.actorOf(c, access.caller), access.collection, 0);
  if (hasAlready(request, digest)) return new Response(null, { status: 304, headers });

  /** A failure breaks the connection, since a device would take a short list for the whole. */
  async function* readAgain(): AsyncGenerator<Uint8Array> {
    seen.clear();
    try {
      for await (const part of partsOf(reads, query, seen)) {
        countTaken(part.listed);
        if (part.bytes.length > 0) yield part.bytes;
      }
    } catch (error) {
      throw toRefusal(error, request, logger);
    }
  }
  const isHead = request.method === 'HEAD';
  if (whole && !isHead) countTaken(listed);
  return compressible(whole ?? webStreamOf(isHead ? [] : readAgain()), {
    headers: { ...headers, 'Content-Type': mediaType, 'X-Content-Type-Options': 'nosniff' },
  });
}
