// The exchange takes no `Idempotency-Key`, so a retry looks for what an unanswered attempt created.
import { useRef, useState } from 'preact/hooks';
import { ApiError, ConnectionError } from '../../../../client/http.ts';
import { toUrl } from '../../../../formats/text/url.ts';
import type { IssuedKey, NewKey } from '../../../../taxii/accounts/keys.ts';
import type { NewFeed } from '../../../../taxii/feeds/replies.ts';
import { connectAs, exchange } from './connection.ts';

const { management } = exchange;

/** Browsers have `crypto.randomUUID` only over HTTPS. */
function randomUuid(): string {
  const digits = crypto.getRandomValues(new Uint8Array(36));
  return 'xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx'.replace(/x/g, (_, at) =>
    ((digits[at] ?? 0) % 16).toString(16),
  );
}

type ById = (id: string) => Promise<unknown>;

/** Every attempt carries the same id. If that is taken, an earlier one arrived, and its record is updated. */
export function useCreationById(): (create: ById, update: ById) => Promise<unknown> {
  const [id] = useState(randomUuid);
  return (create, update) =>
    create(id).catch((error) => {
      if (!(error instanceof ApiError && error.message.includes(id))) throw error;
      return update(id);
    });
}

type NewAccount = Parameters<typeof management.addAccount>[0];

/** The password tells the attempt's account from somebody else's of that name. */
function hasArrived({ username, password }: NewAccount): Promise<boolean> {
  return connectAs(username, password).then(
    () => true,
    (error) => {
      if (error instanceof ApiError && error.status === 401) return false;
      throw error;
    },
  );
}

async function amendAccount({ username, permissions, ...fields }: NewAccount): Promise<void> {
  const stored = await management.updateAccount(username, fields);
  const withdrawn = Object.fromEntries(Object.keys(stored.permissions).map((key) => [key, []]));
  const rights = { ...withdrawn, ...permissions };
  if (Object.keys(rights).length > 0) await management.setRights(username, rights);
}

/** Creates an account, or makes the one that an unanswered attempt created match the form. */
export function useAccountCreation(): (account: NewAccount) => Promise<void> {
  const unanswered = useRef<NewAccount[]>([]).current;
  const created = useRef<string | undefined>(undefined);
  return async (account) => {
    const { username } = account;
    if (created.current === undefined && unanswered.length > 0) {
      const names = (await management.listAccounts()).map((each) => each.username);
      for (const attempt of unanswered)
        if (names.includes(attempt.username) && (await hasArrived(attempt)))
          created.current = attempt.username;
    }
    if (created.current === username) return amendAccount(account);
    if (created.current !== undefined)
      throw new Error(
        `Your earlier attempt created the account ${created.current}, although its reply was lost. An account cannot be renamed: enter that name again, or close this and delete it.`,
      );
    await management.addAccount(account).catch((error) => {
      if (error instanceof ConnectionError) unanswered.push(account);
      throw error;
    });
  };
}

/** Issues a key, after revoking any that an unanswered attempt issued, whose secret nobody saw. */
export function useKeyCreation(username: string): (given: NewKey) => Promise<IssuedKey> {
  const unanswered = useRef<{ name: string; olderIds: unknown[] } | undefined>(undefined);
  return async (given) => {
    const keys = await management.listKeys(username);
    const earlier = unanswered.current;
    const unseen = keys.find(
      ({ id, name, last_used_at }) =>
        name === earlier?.name && !earlier.olderIds.includes(id) && !last_used_at,
    );
    if (unseen) await management.revokeKey(username, unseen.id);
    unanswered.current = undefined;
    return management.addKey(username, given).catch((error) => {
      if (error instanceof ConnectionError)
        unanswered.current = { name: given.name.trim(), olderIds: keys.map(({ id }) => id) };
      throw error;
    });
  };
}

/** Adds a feed, or makes the one that an unanswered attempt added match the form. */
export function useFeedCreation(): (given: NewFeed) => Promise<unknown> {
  const unanswered = useRef<{ sent: NewFeed; olderIds: number[] } | undefined>(undefined);
  return async (given) => {
    const feeds = await management.listFeeds();
    const earlier = unanswered.current;
    // A reply hides an address's credentials and some of its query.
    const placeOf = (address: string): string => `${toUrl(address)?.host}${toUrl(address)?.pathname}`;
    const arrived = feeds.find(
      ({ id, url, collection }) =>
        collection === earlier?.sent.collection &&
        placeOf(url) === placeOf(earlier.sent.url) &&
        !earlier.olderIds.includes(id),
    );
    if (arrived) {
      const removed = Object.fromEntries(arrived.credentials.map((name) => [name, null]));
      return management.updateFeed(arrived.id, { ...removed, ...given });
    }
    return management.addFeed(given).catch((error) => {
      if (error instanceof ConnectionError)
        unanswered.current = { sent: given, olderIds: feeds.map(({ id }) => id) };
      throw error;
    });
  };
}
