import { ApiError } from '../../../client/http.ts';
import { announce } from './events.ts';

/** The server refused a change, because the record is no longer the version on screen. */
export class Outdated extends Error {
  readonly what: string;

  constructor(what: string) {
    super(`${what}. Read the new version, then try again.`);
    this.what = what;
  }
}

export function etagOf({ etag }: { etag: string }): string {
  return etag;
}

/** The `seen` field of a bulk call: the version on screen of each item, by id. */
export function seenOf<Item extends { id: number }>(
  items: Item[],
  versionOf: (item: Item) => string,
): Record<string, string> {
  return Object.fromEntries(items.map((item) => [item.id, versionOf(item)]));
}

/** Awaits a call that names the versions on screen. On a 412 it reloads the view and throws `Outdated`. */
export async function asSeen<Reply>(pending: Promise<Reply>): Promise<Reply> {
  try {
    return await pending;
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 412)) throw error;
    announce('changed');
    throw new Outdated(error.message.replace(/: If-Match.*/, ', so nothing was changed'));
  }
}
