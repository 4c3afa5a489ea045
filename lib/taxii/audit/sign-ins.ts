import { Refusal } from '../../core/refusal.ts';
import type { Account } from '../accounts/accounts.ts';
import type { PresentedCredentials } from '../accounts/credentials.ts';
import { decodeBasic } from '../accounts/credentials.ts';
import type { Exchange, TaxiiContext } from '../exchange.ts';
import { recordEvent } from './record.ts';
import type { CredentialUse } from './replies.ts';

const BASIC = /^basic\s+/i;

export function credentialOf(account: Account, authorization: string): CredentialUse['credential'] {
  if (account.key) return 'key';
  return BASIC.test(authorization) ? 'password' : 'token';
}

/** The name in an Authorization header, if it is of the Basic kind. */
export function basicNameIn(authorization: string): string | undefined {
  return BASIC.test(authorization) ? decodeBasic(authorization.replace(BASIC, ''))?.username : undefined;
}

/** Whether the credentials were refused, as opposed to the server failing. */
export function isRefusedSignIn(error: unknown): boolean {
  return error instanceof Refusal && (error.code === 'unauthenticated' || error.code === 'throttled');
}

/** Issues a token for credentials, and records the sign-in or its failure. */
export async function signIn(
  exchange: Exchange,
  c: TaxiiContext,
  given: PresentedCredentials,
): Promise<string> {
  const { db, authenticator, activity } = exchange;
  const { address } = exchange.peerOf(c);
  const token = await authenticator.issueToken(given, address).catch((error: unknown) => {
    if (isRefusedSignIn(error)) activity.countFailure(exchange.actorOf(c, undefined), given.username);
    throw error;
  });
  // The token says which account and key it was issued to.
  const actor = exchange.actorOf(c, await authenticator.identify(`Bearer ${token}`, address));
  await recordEvent(db, actor, { action: 'sign_in', details: {} });
  return token;
}
