import { HttpClient } from '../../../client/http.ts';
import { TrackerClient } from '../../../client/tracker.ts';
import { announce } from './events.ts';

/** The page's own address, with any path that a proxy put in front. */
export const serverUrl: string = new URL('.', location.href).href.replace(/\/$/, '');

type Send = (request: Request) => Promise<Response>;

/** A client whose every successful change reloads what is on screen. */
export function createClient(send: Send): TrackerClient {
  const sendAndAnnounce: Send = async (request) => {
    const response = await send(request);
    const signsIn = /\/(session|bootstrap)$/.test(request.url);
    if (response.status === 401 && !signsIn) announce('session-ended');
    const changes = request.method !== 'GET' && !new URL(request.url).searchParams.has('dry_run');
    if (response.ok && changes && !signsIn) announce('changed');
    return response;
  };
  return new TrackerClient(new HttpClient({ url: serverUrl, fetch: sendAndAnnounce }));
}

export const api: TrackerClient = createClient((request) => fetch(request));
