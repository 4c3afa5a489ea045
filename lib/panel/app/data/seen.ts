import { ApiError } from '../../../client/http.ts';
import { announce } from './events.ts';

/** A decision was refused, because what it was about is no longer what was on screen. */
export class Outdated extends Error {
  readonly what: string;

  constructor(what: string) {
    super(`${what}. Read the new version, then try again.`);
    this.what = what;
  }
}

/** A bulk call's `seen`. */
export function seenOf<Item extends { id: number }>(
  items: Item[],
  versionOf: (item: Item) => string,
): Record<string, string> {
  return Object.fromEntries(items.map((item) => [item.id, versionOf(item)]));
}

/** For a call that names the versions on screen: after a refusal it shows the newer ones, and says so. */
export async function asSeen<Reply>(pending: Promise<Reply>): Promise<Reply> {
  try {
    return await pending;
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 412)) throw error;
    announce('changed');
    throw new Outdated(error.message.replace(/: If-Match.*/, ', so nothing was changed'));
  }
}
