import { ApiError, HttpClient } from '../lib/client/http.ts';
import { TrackerClient } from '../lib/client/tracker.ts';

const START_TIMEOUT_MS = 10_000;

export interface ProxySettings {
  url: string;
  apiKey: string;
  /** A numeric id or an exact code. */
  pentest: string | undefined;
  readOnly: boolean;
}

export interface Session {
  pin: { id: number; code: string } | undefined;
  readOnly: boolean;
  /** A client whose requests the signal aborts. */
  client(signal: AbortSignal): TrackerClient;
}

/** Checks the address, the key and the pin, so that a mistake is reported at startup. */
export async function openSession({ url, apiKey, pentest, readOnly }: ProxySettings): Promise<Session> {
  const client = (signal: AbortSignal): TrackerClient =>
    new TrackerClient(
      new HttpClient({ url, credentials: { token: apiKey }, fetch: (request) => fetch(request, { signal }) }),
    );
  const tracker = client(AbortSignal.timeout(START_TIMEOUT_MS));
  await tracker.call('GET /me').catch((error) => {
    if (!(error instanceof ApiError)) throw error;
    const problem = error.status === 401 ? 'refused the API key' : 'gave no access to a tracker';
    throw new Error(`${tracker.http.url} ${problem}: ${error.message}`);
  });
  if (pentest === undefined) return { pin: undefined, readOnly, client };
  const pin = await tracker.findPentest(pentest).catch((error) => {
    throw new Error(`Cannot pin the engagement: ${error.message}`);
  });
  return { pin, readOnly, client };
}
