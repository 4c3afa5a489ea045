import type { Sql } from '../../platform/db.ts';
import type { Host } from '../../platform/host.ts';
import { type ContentBinding, toBindings } from './bindings.ts';
import { asRecord, asText, asTexts, parseStored } from './stored-json.ts';

export const SERVICE_TYPES = ['discovery', 'collection_management', 'poll', 'inbox'] as const;
export type ServiceType = (typeof SERVICE_TYPES)[number];

/** The server answers these paths and all below them itself, and also `/`. */
const RESERVED_PATHS = ['/taxii2', '/management', '/api/v1', '/panel', '/metrics'];

/** The largest value of an `integer` column. */
export const MAX_INTEGER = 2 ** 31 - 1;

export interface Service {
  id: string;
  type: ServiceType;
  /** A path, or a full URL, which is advertised but not served. */
  address: string;
  description: string | undefined;
  available: boolean;
  /** Undefined if it is not stated, which counts as true. */
  authenticationRequired: boolean | undefined;
  /** Undefined follows the public URL. An empty list hides the service. */
  protocolBindings: string[] | undefined;
  /** Discovery. Undefined means every service. */
  advertisedServices: string[] | undefined;
  /** Inbox. Empty means any content. */
  acceptedContent: ContentBinding[];
  /** Inbox. Empty means every linked collection. */
  destinationCollections: string[];
  destinationRequired: boolean;
  /** Poll. Undefined means one streamed response. */
  partSize: number | undefined;
  subscriptionRequired: boolean;
  /** Collection management. */
  subscriptionSupported: boolean;
  subscriptionMessage: string | undefined;
}

export interface ServiceRow {
  id: string;
  type: string | null;
  _properties: string | null;
  /** Keys that OpenTAXII would fail on. They win over those in `_properties`. */
  parapet_properties?: string | null;
}

/** A row's keys in one flat record, whether they are stored flat, under `properties` or in our column. */
export function propertiesOf(row: ServiceRow): Record<string, unknown> {
  const { properties: nested, ...flat } = asRecord(parseStored(row._properties));
  return { ...flat, ...asRecord(nested), ...asRecord(parseStored(row.parapet_properties ?? null)) };
}

function partSizeOf(limits: unknown[]): number | undefined {
  const sizes = limits.map(Number).filter((size) => size >= 1);
  return sizes.length > 0 ? Math.floor(Math.min(...sizes, MAX_INTEGER)) : undefined;
}

/** Undefined for a row of an unknown type. */
export function toService(row: ServiceRow): Service | undefined {
  const type = SERVICE_TYPES.find((known) => known === row.type?.toLowerCase());
  if (!type) return undefined;
  const given = propertiesOf(row);
  const address = asText(given.path) ?? asText(given.address) ?? `/services/${row.id}/`;
  const authentication = given.authentication_required ?? undefined;
  return {
    id: row.id,
    type,
    address: /^\/|:\/\//.test(address) ? address : `/${address}`,
    description: asText(given.description),
    available: given.available !== false,
    authenticationRequired: authentication === undefined ? undefined : authentication !== false,
    protocolBindings: asTexts(given.protocol_bindings),
    advertisedServices: asTexts(given.advertised_services),
    acceptedContent: given.accept_all_content === true ? [] : toBindings(given.supported_content),
    destinationCollections: asTexts(given.destination_collections) ?? [],
    destinationRequired: given.destination_collection_required === true,
    partSize: partSizeOf([given.max_result_size, given.max_result_count]),
    subscriptionRequired: given.subscription_required === true,
    subscriptionSupported: given.subscription_supported !== false,
    subscriptionMessage: asText(given.subscription_message),
  };
}

export async function listServices(sql: Sql): Promise<Service[]> {
  const rows = await sql<ServiceRow[]>`
    select id, type, _properties, parapet_properties from services order by date_created, id`;
  return rows.flatMap((row) => toService(row) ?? []);
}

/** Normalises a path for comparing: percent-encoding and a final slash make no difference. */
export function pathKey(path: string): string {
  const bare = path.replace(/(?<=[^/])\/$/, '');
  try {
    return decodeURI(bare);
  } catch {
    return bare;
  }
}

export function isReservedPath(path: string): boolean {
  const key = pathKey(path);
  return key === '/' || RESERVED_PATHS.some((prefix) => `${key}/`.startsWith(`${prefix}/`));
}

export function serviceAt(services: Service[], path: string): Service | undefined {
  return (
    services.find(({ address }) => address === path) ??
    services.find(({ address }) => pathKey(address) === pathKey(path))
  );
}

/** Names the services that OpenTAXII would leave open and that need credentials here. */
export async function logAuthenticationDefaults({ db, logger }: Pick<Host, 'db' | 'logger'>): Promise<void> {
  const affected = (await listServices(db)).filter((service) => service.authenticationRequired === undefined);
  if (affected.length === 0) return;
  logger.warn(
    'these TAXII 1 services need credentials, unlike in OpenTAXII; set authentication_required to false to open one',
    { services: affected.map(({ id }) => id).join(', ') },
  );
}
