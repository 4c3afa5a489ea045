// The panel's half of single sign-on: leaving for the provider, and finishing on the way back.
import type { ReplyOf } from '../../../client/tracker.ts';
import { api, leaveToReturn, serverUrl } from './client.ts';
import { createStore, type Store } from './store.ts';

const STORAGE_KEY = 'sign-on';
const RESUME_PARAMETER = 'resume_org';

/** Undefined on a server without a provider. */
export type SignOnOffer = ReplyOf<'GET /bootstrap'>['single_sign_on'];
export const signOnOffer: Store<SignOnOffer> = createStore<SignOnOffer>(undefined);

export function passwordsAreOn(): boolean {
  return signOnOffer.get()?.password_sign_in ?? true;
}

/** `resume` signs in again on behalf of another tab, which holds unsaved work. */
export type Purpose =
  | { kind: 'sign-in' | 'link' }
  | { kind: 'resume'; orgId: number }
  | { kind: 'join'; token: string; username: string | null };

export interface Trip {
  purpose: Purpose;
  /** Only a fragment, which never left this tab, so the way back cannot lead to another site. */
  hash: string;
}

/** Tells the other tabs that this one has signed in. */
export const signInNews: BroadcastChannel = new BroadcastChannel(`signed in at ${serverUrl}`);

function leaveFor(url: string, trip: Trip): void {
  const home = new URL(url).searchParams.get('redirect_uri') ?? '';
  if (new URL(home).origin !== location.origin)
    throw new Error(`Single sign-on works only at ${home}. Open Parapet there.`);
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify(trip));
  leaveToReturn(url);
}

export async function signOn(
  purpose: Purpose,
  { hash = location.hash, askAgain = false } = {},
): Promise<void> {
  const { url } = await api.call('POST /single-sign-on', { body: { ask_again: askAgain } });
  leaveFor(url, { purpose, hash });
}

export async function beginLink(current_password: string): Promise<void> {
  const { url } = await api.call('POST /account/identity/start', { body: { current_password } });
  leaveFor(url, { purpose: { kind: 'link' }, hash: '#/settings/single-sign-on' });
}

export function signOnInNewTab(orgId: number): void {
  window.open(`${serverUrl}/?${RESUME_PARAMETER}=${orgId}`, '_blank', 'noopener');
}

export interface Arrival extends Trip {
  /** The provider's answer. A tab that was opened to resume has none yet. */
  response: string | undefined;
}

/** Reads why the page was opened, if for single sign-on, and takes the code out of the address bar. */
export function takeArrival(): Arrival | undefined {
  const response = location.search;
  const query = new URLSearchParams(response);
  if (!query.has('state') && !query.has(RESUME_PARAMETER)) return undefined;
  history.replaceState(null, '', `${serverUrl}/`);
  if (!query.has('state')) {
    const orgId = Number(query.get(RESUME_PARAMETER)) || 0;
    return { purpose: { kind: 'resume', orgId }, hash: '', response: undefined };
  }
  const trip: Trip | null = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? 'null');
  sessionStorage.removeItem(STORAGE_KEY);
  // A provider that signs in by a mailed link comes back in a new tab.
  return { purpose: { kind: 'sign-in' }, hash: '', ...trip, response };
}

export function finishSignOn(purpose: Purpose, response: string): Promise<unknown> {
  if (purpose.kind === 'link') return api.call('PUT /account/identity', { body: { response } });
  if (purpose.kind === 'join') {
    const { token, username } = purpose;
    return api.call('POST /single-sign-on/invitation', { body: { response, token, username } });
  }
  const preferred_org = purpose.kind === 'resume' ? purpose.orgId : undefined;
  return api.call('POST /single-sign-on/session', { body: { response, preferred_org } });
}
