import { ApiError, HttpClient } from '../../../../client/http.ts';
import { createTaxiiClient, type TaxiiClient } from '../../../../client/taxii.ts';
import { sendChange, serverUrl } from '../../data/client.ts';
import { announce } from '../../data/events.ts';

const STORAGE_KEY = 'taxii-session';

export interface TaxiiSession {
  username: string;
  token: string;
  isAdmin: boolean;
  hasEnded?: boolean;
}

export function currentSession(): TaxiiSession | null {
  return JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? 'null');
}

export function keepSession(session: TaxiiSession | null): void {
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify(session));
  announce('changed');
}

/** A look-up is a POST that only reads. */
function isChange({ method, url }: Request): boolean {
  return method !== 'GET' && !url.endsWith('/management/lookup');
}

/** With credentials allowed, a 401 would open the browser's own password prompt. */
function send(request: Request): Promise<Response> {
  const sending = (): Promise<Response> => fetch(request, { credentials: 'omit' });
  return isChange(request) ? sendChange(sending) : sending();
}

const unansweredDeletions = new Set<string>();

/** What is gone when a deletion is tried again was deleted by the attempt whose reply was lost. */
async function sendDeletion(request: Request): Promise<Response> {
  const isRetry = unansweredDeletions.has(request.url);
  unansweredDeletions.add(request.url);
  const response = await send(request);
  if (response.status < 500) unansweredDeletions.delete(request.url);
  return isRetry && response.status === 404 ? new Response(null, { status: 204 }) : response;
}

async function sendSignedIn(request: Request): Promise<Response> {
  const token = currentSession()?.token;
  request.headers.set('Authorization', `Bearer ${token}`);
  const response = await (request.method === 'DELETE' ? sendDeletion(request) : send(request));
  const session = currentSession();
  if (response.status === 401 && session && session.token === token && !session.hasEnded)
    keepSession({ ...session, hasEnded: true });
  // An administrator may have been demoted since signing in.
  if (
    response.status === 403 &&
    session?.isAdmin &&
    request.method === 'GET' &&
    request.url.includes('/management/')
  )
    keepSession({ ...session, isAdmin: false });
  if (response.ok && isChange(request)) announce('changed');
  return response;
}

const anonymous = new HttpClient({ url: serverUrl, fetch: send });

export const exchange: TaxiiClient = createTaxiiClient(
  new HttpClient({ url: serverUrl, fetch: sendSignedIn }),
);

function succeeds(call: Promise<unknown>, otherwiseStatus: number): Promise<boolean> {
  return call.then(
    () => true,
    (error) => {
      if (error instanceof ApiError && error.status === otherwiseStatus) return false;
      throw error;
    },
  );
}

export function exchangeIsServed(): Promise<boolean> {
  return succeeds(anonymous.call('GET', '/management/health'), 404);
}

function clientFor(token: string): TaxiiClient {
  return createTaxiiClient(new HttpClient({ url: serverUrl, fetch: send, credentials: { token } }));
}

async function tokenFor(username: string, password: string): Promise<string> {
  const json = { username, password };
  return (await anonymous.call<{ token: string }>('POST', '/management/auth', { json })).token;
}

/** A client for an account, which leaves this tab's session as it is. */
export async function connectAs(username: string, password: string): Promise<TaxiiClient> {
  return clientFor(await tokenFor(username, password));
}

export async function signIn(username: string, password: string): Promise<void> {
  const token = await tokenFor(username, password);
  keepSession({ username, token, isAdmin: await succeeds(clientFor(token).management.listApiRoots(), 403) });
}

/** The change revokes the session's token, so views must not reload until the new sign-in is done. */
export async function changeOwnPassword(
  username: string,
  current_password: string,
  new_password: string,
): Promise<void> {
  await clientFor(currentSession()?.token ?? '').management.changeOwnPassword({
    current_password,
    new_password,
  });
  await signIn(username, new_password);
}
