import { hostname } from 'node:os';
import process from 'node:process';
import { ApiError, HttpClient } from '../../lib/client/http.ts';
import { type BodyOf, TrackerClient } from '../../lib/client/tracker.ts';
import { UsageError } from '../terminal/failure.ts';
import { askHidden, readPipedSecret } from '../terminal/password.ts';

type SignIn = BodyOf<'POST /session'>;

/** SVC_PASSWORD is ignored, since it is a TAXII account's. */
export async function readPassword(username: string): Promise<string> {
  const [password] = process.stdin.isTTY
    ? await askHidden(`Password for ${username}: `)
    : (await readPipedSecret('The password')).split(/\r?\n/);
  if (!password) throw new UsageError('Give the password at the prompt or on standard input');
  return password;
}

async function signIn(tracker: TrackerClient, body: SignIn): Promise<Response> {
  try {
    return await tracker.send('POST /session', { body });
  } catch (error) {
    if (body.code || !(error instanceof ApiError) || error.details.needs !== 'code') throw error;
    if (!process.stdin.isTTY) throw new ApiError(401, 'This account has a second factor; add --code');
    const [code] = await askHidden('Code from your app, or a recovery code: ');
    return tracker.send('POST /session', { body: { ...body, code } });
  }
}

/** Signs in just long enough to issue an API key. */
export async function keyByPassword(url: string, body: SignIn): Promise<string> {
  const tracker = new TrackerClient(new HttpClient({ url }));
  const reply = await signIn(tracker, body);
  await reply.body?.cancel();
  const cookies = reply.headers.getSetCookie().map((cookie) => cookie.split(';')[0]);
  const headers = { Cookie: cookies.join('; ') };
  try {
    const name = `parapet-cli on ${hostname()}`.slice(0, 200);
    return (await tracker.call('POST /api-keys', { body: { name }, headers })).key;
  } finally {
    // Nobody holds the cookie afterwards, so a failure here must not lose the key.
    await tracker.call('DELETE /session', { headers }).catch(() => {});
  }
}
