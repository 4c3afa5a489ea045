import type { z } from 'zod';
import { quote, Refusal } from '../core/refusal.ts';
import { digest } from '../core/secrets.ts';
import type { Host } from '../platform/host.ts';
import { checkPassword, throttled, throttleKey } from '../sign-in/throttle.ts';
import { type Account, findSignInRecord } from '../taxii/accounts/accounts.ts';
import { asUuid } from '../taxii/uuid.ts';
import { may, mayKnowOf } from '../taxii/v2/access.ts';
import { type Collection, listAllCollections } from '../taxii/v2/collections.ts';
import type { linkInput } from './schemas.ts';

export interface VerifiedAccess {
  account: Account;
  fingerprint: string;
  collection: Collection;
}

/** Stored as `account_seal`, to notice a change of password. It omits the salt, so no guess can be tested against it. */
export function passwordFingerprint(passwordHash: string | null): string {
  return digest(`intel link ${passwordHash}`);
}

function pickCollection(all: Collection[], account: Account, name: string): Collection {
  const known = all.filter((collection) => mayKnowOf(account, collection));
  const tests: ((collection: Collection) => boolean)[] = [
    ({ id }) => id === asUuid(name),
    ({ alias }) => alias === name,
    ({ title }) => title === name,
    ({ title }) => title?.trim().toLowerCase() === name.toLowerCase(),
  ];
  const named = tests.map((test) => known.filter(test)).find(({ length }) => length > 0);
  if (!named)
    throw new Refusal('not_found', `No TAXII 2 collection has the title, alias or id ${quote(name)}`);
  const [readable, ...others] = named.filter((collection) => may(account, 'read', collection));
  if (!readable)
    throw new Refusal(
      'forbidden',
      `The TAXII account ${quote(account.username)} may not read ${quote(name)}`,
    );
  if (others.length === 0) return readable;
  const ids = [readable, ...others].map(({ id }) => id).join(', ');
  throw new Refusal('invalid', `Several collections are called ${quote(name)}; give the id of one: ${ids}`);
}

/** Signs in to the exchange, and counts a failure with those of any other TAXII sign-in. */
export async function verifyAccess(
  host: Host,
  { collection, username, password }: z.output<typeof linkInput>,
  address: string,
): Promise<VerifiedAccess> {
  const key = throttleKey('taxii', username, address);
  const { holder, secondsThrottled } = await findSignInRecord(host.db, username, key);
  if (secondsThrottled !== null) throw throttled(secondsThrottled);
  // Not 401, which would tell the caller that their own session has ended.
  if (!(await checkPassword(host, key, password, holder?.passwordHash)) || !holder)
    throw new Refusal('forbidden', 'Wrong TAXII username or password');
  const { account, passwordHash } = holder;
  if (account.suspended) throw new Refusal('forbidden', `The TAXII account ${quote(username)} is suspended`);
  return {
    account,
    fingerprint: passwordFingerprint(passwordHash),
    collection: pickCollection(await listAllCollections(host.db), account, collection),
  };
}
