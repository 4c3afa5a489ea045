import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type apiClient, newPentest, PASSWORD, signIn } from '../support/tracker.ts';
import { headerOf, jsonOf } from './connection.ts';
import { type Exchange, postEnvelope } from './exchange.ts';
import { indicators, inEnvelopes } from './indicators.ts';
import { connectingTo } from './target.ts';
import { timed } from './workload.ts';

const [POLLERS, POSTERS, TRACKER_USERS] = [20, 2, 5];
/** Between one caller's requests. */
const PAUSE_MS = 500;
/** The vacuum and the checkpoint that a job leaves to do count as part of it. */
const AFTERMATH_MS = 4000;
const OBJECTS_A_POST = 10;

export type Client = ReturnType<typeof apiClient>;

/** Makes one small request, checks the answer, and says what it was. */
type Bystander = () => Promise<string>;

async function member(exchange: Exchange, path: string, right: string) {
  const account = { username: randomUUID(), password: PASSWORD };
  await exchange.manage('accounts', { ...account, max_tlp: 'amber' });
  const permission = `accounts/${account.username}/permissions/${path.split('/').at(-3)}`;
  await exchange.manage(permission, { rights: [right] }, 'PUT');
  const { token } = await exchange.manage('auth', account);
  return connectingTo(exchange.server.url, { Bearer: `Bearer ${token}` });
}

async function poller(exchange: Exchange, path: string): Promise<Bystander> {
  const connected = await member(exchange, path, 'read');
  let since = '2000-01-01T00:00:00Z';
  return async () => {
    const page = await connected((connection) =>
      connection.request('GET', `${path}?limit=100&added_after=${since}`),
    );
    assert.ok(Array.isArray(jsonOf(page).objects));
    since = headerOf(page, 'X-TAXII-Date-Added-Last') ?? since;
    return 'a poll';
  };
}

async function poster(exchange: Exchange, path: string): Promise<Bystander> {
  const connected = await member(exchange, path, 'write');
  return async () => {
    const [envelope] = inEnvelopes(indicators(OBJECTS_A_POST));
    assert.equal(await connected((connection) => postEnvelope(connection, path, envelope)), OBJECTS_A_POST);
    return 'a post';
  };
}

/** Works in an engagement of their own, in the owner's organization. */
async function trackerUser(owner: Client, serial: number): Promise<Bystander> {
  const username = `user${serial}`;
  const { org } = await owner.get('/me');
  await owner.post(`/orgs/${org.id}/members`, { username, password: PASSWORD, role: 'member' });
  const user = await signIn(owner.server, username);
  const { path } = await newPentest(user);
  const requests: [string, () => Promise<unknown>][] = [
    ['a new finding', () => user.post(`${path}/findings`, { title: randomUUID(), severity: 'low' })],
    ['a page of findings', () => user.get(`${path}/findings`)],
    ['a summary', () => user.get(`${path}/summary`)],
    ['the list of engagements', () => user.get('/pentests')],
    ['readiness', () => user.get('/ready')],
  ];
  let turn = serial;
  return async () => {
    const [what, request] = requests[turn++ % requests.length];
    await request();
    return what;
  };
}

/** Signs up 20 pollers and 2 posters of one collection, and 5 users of the tracker. */
export async function gatherBystanders(exchange: Exchange, owner: Client) {
  const path = await exchange.newCollection();
  const everyone: Bystander[] = [];
  for (let n = 0; n < POLLERS; n++) everyone.push(await poller(exchange, path));
  for (let n = 0; n < POSTERS; n++) everyone.push(await poster(exchange, path));
  for (let n = 0; n < TRACKER_USERS; n++) everyone.push(await trackerUser(owner, n));

  /** Runs the job while they all work, and gives its time and their slowest request. A failed one throws. */
  return async function beside<Result>(job: () => Promise<Result>) {
    let isRunning = true;
    let slowest = { result: '', seconds: 0 };
    const working = everyone.map(async (request, at) => {
      for (await sleep((at * PAUSE_MS) / everyone.length); isRunning; await sleep(PAUSE_MS)) {
        const answered = await timed(request);
        if (answered.seconds > slowest.seconds) slowest = answered;
      }
    });
    const timedJob = sleep(PAUSE_MS)
      .then(() => timed(job))
      .finally(async () => {
        await sleep(AFTERMATH_MS);
        isRunning = false;
      });
    const [done] = await Promise.all([timedJob, ...working]);
    return { ...done, slowest };
  };
}
