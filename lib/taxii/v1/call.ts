import type { Settings } from '../../config/settings.ts';
import type { Content } from '../../core/content.ts';
import { quote } from '../../core/refusal.ts';
import type { XmlElement } from '../../formats/xml/element.ts';
import type { Db, Sql } from '../../platform/db.ts';
import { type Account, hasRight } from '../accounts/accounts.ts';
import type { Right } from '../accounts/permissions.ts';
import type { Actor } from '../audit/replies.ts';
import type { DataCollection } from './collections.ts';
import { requiredAttribute } from './fields.ts';
import type { Markup } from './markup.ts';
import type { Service } from './services.ts';
import { notFound, StatusError } from './status.ts';
import type { Version } from './versions.ts';

/** A caller's access to a service, established before the message is read. */
export interface ServiceAccess {
  db: Db;
  /** For reading blocks, in the caller's turns. */
  readsOf(collection: { id: number }): Sql;
  settings: Settings;
  baseUrl: string;
  services: Service[];
  service: Service;
  account: Account | undefined;
  actor: Actor;
  /** The available collections that are linked to the service. */
  collections: DataCollection[];
}

export interface ServiceCall extends ServiceAccess {
  version: Version;
  /** Writes in that version. */
  xml: Markup;
  message: XmlElement;
  messageId: string;
  body: Content;
}

/** A service without authentication gives everyone full rights on its linked collections. */
export function may({ service, account }: ServiceAccess, collection: DataCollection, right: Right): boolean {
  return service.authenticationRequired === false || hasRight(account, collection.name, right);
}

export function requireRight(access: ServiceAccess, collection: DataCollection, right: Right): void {
  if (may(access, collection, right)) return;
  throw new StatusError(
    'UNAUTHORIZED',
    `This account may not ${right} the collection ${quote(collection.name)}`,
  );
}

/** The collection that the message names, which the caller must be allowed to read. */
export function collectionToRead(call: ServiceCall): DataCollection {
  const wanted = requiredAttribute(call.message, call.version.nameAttribute);
  const collection = call.collections.find(({ name }) => name === wanted);
  if (!collection) throw notFound('collection', wanted);
  requireRight(call, collection, 'read');
  return collection;
}
