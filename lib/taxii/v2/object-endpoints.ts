import { quote, Refusal } from '../../core/refusal.ts';
import { isChanging, reaching } from '../../db/pieces.ts';
import { isStorable } from '../../formats/input/fields.ts';
import { charsetOf, withBody } from '../../http/body.ts';
import { readingInTurns } from '../../http/read-turns.ts';
import type { Exchange, TaxiiContext } from '../exchange.ts';
import { collectionAreas, EXCHANGE_AREA } from '../pieces.ts';
import { readEnvelope } from '../stix/envelope.ts';
import { asUuid } from '../uuid.ts';
import { type CollectionAccess, ceilingFor, openCollection, openRoot } from './access.ts';
import { addObjects } from './add-objects.ts';
import { assignLevels } from './assign-levels.ts';
import { deleteObject } from './delete-object.ts';
import { dialectOf } from './dialect.ts';
import { readLatestVersion } from './latest-version.ts';
import { type Listing, manifestListing, objectListing, pageResponse, versionListing } from './listings.ts';
import { requireTaxiiContent } from './media-types.ts';
import type { ObjectPage } from './pages.ts';
import { type ObjectFilter, QueryParameters } from './parameters.ts';
import { prepareFilter } from './prepare-filter.ts';
import { readPage } from './read-page.ts';
import { taxiiText } from './responses.ts';
import { isStored } from './selection.ts';
import { findStatus, statusJson } from './statuses.ts';

function noSuchObject(id: string): Refusal {
  return new Refusal('not_found', `The collection holds no matching version of ${quote(id)}`);
}

function objectIdOf(c: TaxiiContext): string | undefined {
  const id = c.req.param('object');
  if (id !== undefined && !isStorable(id)) throw noSuchObject(id);
  return id;
}

/** A manifest or a list of versions counts as a poll that returned no objects. */
function answerPoll(
  exchange: Exchange,
  c: TaxiiContext,
  { caller, collection }: CollectionAccess,
  page: ObjectPage | undefined,
  listing: Listing,
): Response {
  const taken = page && listing === objectListing && c.req.method !== 'HEAD' ? page.count : 0;
  exchange.activity.countPoll(exchange.actorOf(c, caller), collection, taken);
  return pageResponse(page, listing, dialectOf(exchange.settings));
}

/** Lists the whole collection or, if the path names one, a single object. */
async function list(
  exchange: Exchange,
  c: TaxiiContext,
  listing: Listing,
  opened?: CollectionAccess,
): Promise<Response> {
  const { settings } = exchange;
  const access = opened ?? (await openCollection(exchange, c, ['read']));
  const { caller, collection } = access;
  const db = reaching(exchange.db, collectionAreas(collection.id));
  const id = objectIdOf(c);
  const parameters = new QueryParameters(c.req.url);
  parameters.refuseUnknownFilters();
  const match: ObjectFilter = {
    ceiling: ceilingFor(caller, collection),
    levels: parameters.levels(),
    ...(id === undefined ? { ids: parameters.ids(), types: parameters.types() } : { ids: [id] }),
    versions: listing === versionListing ? 'all' : parameters.versions(),
    specVersions: parameters.specVersions(),
  };
  const conditions = parameters.conditions();
  match.valueKeys = conditions.find(({ keys }) => keys)?.keys;
  const query = {
    collectionId: collection.id,
    listing,
    conditions,
    paging: parameters.paging(settings.taxii2),
  };
  const reads = readingInTurns(db, exchange.requesterOf(c, caller));
  const prepared = await prepareFilter(db, reads, { ...query, match, signal: c.req.raw.signal });
  const page = await readPage(reads, { ...query, match: prepared });
  if (id !== undefined && !page && !(await isStored(reads, collection.id, id, match))) {
    throw noSuchObject(id);
  }
  return answerPoll(exchange, c, access, page, listing);
}

export function getObjects(exchange: Exchange, c: TaxiiContext): Promise<Response> {
  return list(exchange, c, objectListing);
}

/** Concurrent unfiltered requests share one round trip. Each is then judged by its own caller's rights. */
export async function getObject(exchange: Exchange, c: TaxiiContext): Promise<Response> {
  const { collection = '', object: id = '' } = c.req.param();
  if (c.req.url.includes('?') || !isStorable(id)) return getObjects(exchange, c);
  // Everyone in the shared round trip would wait for a large post to any collection.
  if (isChanging(reaching(exchange.db, [EXCHANGE_AREA]))) return getObjects(exchange, c);
  // If the path has the collection's UUID, the object is read in the access check's round trip.
  const namedId = asUuid(collection);
  const [access, early] = await Promise.all([
    openCollection(exchange, c, ['read']),
    namedId ? readLatestVersion(exchange.db, { collectionId: namedId, id }) : undefined,
  ]);
  const collectionId = access.collection.id;
  const page = collectionId === namedId ? early : await readLatestVersion(exchange.db, { collectionId, id });
  const isShown = page && page.level <= (ceilingFor(access.caller, access.collection) ?? page.level);
  return isShown
    ? answerPoll(exchange, c, access, page, objectListing)
    : list(exchange, c, objectListing, access);
}

export function getManifest(exchange: Exchange, c: TaxiiContext): Promise<Response> {
  return list(exchange, c, manifestListing);
}

export function getVersions(exchange: Exchange, c: TaxiiContext): Promise<Response> {
  return list(exchange, c, versionListing);
}

export async function postObjects(exchange: Exchange, c: TaxiiContext): Promise<Response> {
  const requestedAt = new Date().toISOString();
  const access = await openCollection(exchange, c, ['write']);
  requireTaxiiContent(c.req.header('Content-Type'));
  const { max_content_length, allow_custom_properties } = exchange.settings.taxii2;
  const limit = { bytes: max_content_length, setting: 'taxii2.max_content_length' };
  const requester = exchange.requesterOf(c, access.caller);
  const status = await withBody(exchange, requester, limit, async (body, hasWaited) => {
    const allowed = hasWaited ? await openCollection(exchange, c, ['write']) : access;
    const options = { allowCustomProperties: allow_custom_properties };
    const entries = await readEnvelope(body, options, charsetOf(c.req.raw));
    return addObjects(exchange.db, allowed, entries, requestedAt, exchange.actorOf(c, allowed.caller));
  });
  const dialect = dialectOf(exchange.settings);
  return taxiiText(statusJson(status, dialect), dialect.addedStatus);
}

export async function removeObject(exchange: Exchange, c: TaxiiContext): Promise<Response> {
  const access = await openCollection(exchange, c, ['read', 'write']);
  const id = objectIdOf(c) ?? '';
  const parameters = new QueryParameters(c.req.url);
  // Ignoring a mistyped filter, as reads do, would delete every version.
  parameters.refuseAllBut(['match[version]', 'match[spec_version]']);
  const ceiling = ceilingFor(access.caller, access.collection);
  const match = { ceiling, versions: parameters.versions('all'), specVersions: parameters.specVersions() };
  if (ceiling !== undefined) await assignLevels(exchange.db, access.collection.id);
  const actor = exchange.actorOf(c, access.caller);
  if (!(await deleteObject(exchange.db, access, id, match, actor))) throw noSuchObject(id);
  return taxiiText('');
}

export async function getStatus(exchange: Exchange, c: TaxiiContext): Promise<Response> {
  const { caller, root } = await openRoot(exchange, c);
  if (!caller) throw exchange.authenticator.challenge();
  const name = c.req.param('status') ?? '';
  const status = await findStatus(exchange.db, root.id, name, caller);
  if (!status)
    throw new Refusal('not_found', `There is no status ${quote(name)} for this account in this API root`);
  return taxiiText(statusJson(status, dialectOf(exchange.settings)));
}
