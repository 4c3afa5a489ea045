import { TrackerClient } from '../../../client/tracker.ts';
import { ORG_HEADER } from '../../../tracker/vocabularies.ts';
import { ignoreSecondClick } from './double-click.ts';
import { announce } from './events.ts';
import { orgIsSwitched } from './interruptions.ts';
import { RetrySafeClient } from './retries.ts';
import { hasTypedDraft, hasTypedText } from './typed-text.ts';

/** The page's own address, with any path that a proxy put in front. */
export const serverUrl: string = new URL('.', location.href).href.replace(/\/$/, '');

type Send = (request: Request) => Promise<Response>;

/** Windows share one session, so each request names the organization that this window shows. */
let shownOrgId: number | undefined;

export function showOrg(id: number): void {
  shownOrgId = id;
  orgIsSwitched.set(false);
}

let changesUnderWay = 0;

/** Sends a request that changes something. Until it is answered, closing the window asks first. */
export function sendChange(send: () => Promise<Response>): Promise<Response> {
  ignoreSecondClick();
  changesUnderWay++;
  return send().finally(() => changesUnderWay--);
}

let isComingBack = false;

/** Leaves for a page that leads back here. Drafts stay with the tab, so the browser need not ask. */
export function leaveToReturn(url: string): void {
  isComingBack = true;
  location.assign(url);
}

export function reloadAt(hash: string): void {
  isComingBack = true;
  history.replaceState(null, '', `${serverUrl}/${hash}`);
  location.reload();
}

addEventListener('pageshow', () => {
  isComingBack = false;
});
addEventListener('beforeunload', (event) => {
  if (isComingBack) return;
  if (changesUnderWay > 0 || hasTypedText() || hasTypedDraft()) event.preventDefault();
});

async function lacksSecondFactor(response: Response): Promise<boolean> {
  if (response.status !== 403) return false;
  const body = await response
    .clone()
    .json()
    .catch(() => undefined);
  return body?.needs === 'second_factor';
}

/** A client whose every successful change reloads what is on screen. */
export function createClient(send: Send): TrackerClient {
  const sendAndAnnounce: Send = async (request) => {
    const { pathname, searchParams } = new URL(request.url);
    const signsIn = /\/(session|session\/code|bootstrap)$/.test(pathname);
    const switchesOrg = pathname.endsWith('/session/org');
    if (shownOrgId && !signsIn && !switchesOrg) request.headers.set(ORG_HEADER, String(shownOrgId));
    const changes = request.method !== 'GET' && !searchParams.has('dry_run');
    const response = await (changes ? sendChange(() => send(request)) : send(request));

    if (response.status === 401 && !signsIn) announce('session-ended');
    if (await lacksSecondFactor(response)) announce('factor-required');
    const actualOrg = response.headers.get(ORG_HEADER);
    if (actualOrg && actualOrg !== String(shownOrgId)) orgIsSwitched.set(true);
    if (response.ok && changes && !signsIn) announce('changed');
    return response;
  };
  return new TrackerClient(new RetrySafeClient({ url: serverUrl, fetch: sendAndAnnounce }));
}

export const api: TrackerClient = createClient((request) => fetch(request));

export async function switchOrg(org_id: number): Promise<void> {
  await api.call('POST /session/org', { body: { org_id } });
  showOrg(org_id);
  // A read that was sent during the switch named the old organization, and was refused.
  announce('changed');
}
