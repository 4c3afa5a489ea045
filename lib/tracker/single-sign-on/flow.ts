// The two ends of a trip to the provider. Both call it, so they belong in `prepare`.
import type { Call, Preparation } from '../operations/definition.ts';
import { attemptOf, browserSecret, keepAttempt, setBrowserSecret, spendAttempt } from './attempts.ts';
import type { Person } from './person.ts';
import { authorizationUrl, identify, requireProvider } from './provider.ts';

type FlowCall = Pick<Call, 'request' | 'peer' | 'host' | 'replyHeaders'> & Pick<Preparation, 'db'>;

function isSecure({ host }: FlowCall): boolean {
  return requireProvider(host.settings).redirectUrl.startsWith('https:');
}

/** With `sessionId`, only that session can finish it, and only to link. */
export async function begin(
  call: FlowCall,
  sessionId: number | null,
  askAgain: boolean,
): Promise<{ url: string }> {
  const secret = browserSecret(call.request, isSecure(call));
  const attempt = attemptOf(secret);
  const url = await authorizationUrl(call.host, attempt, askAgain);
  await keepAttempt(call.db, attempt, call.peer.address, sessionId);
  setBrowserSecret(call.replyHeaders, isSecure(call), secret);
  return { url };
}

/** `query` is what the provider added to the panel's address. */
export async function finish(call: FlowCall, sessionId: number | null, query: string): Promise<Person> {
  const response = new URLSearchParams(query);
  const attempt = attemptOf(browserSecret(call.request, isSecure(call)), response.get('state') ?? '');
  await spendAttempt(call.db, attempt, sessionId);
  return identify(call.host, attempt, response);
}
