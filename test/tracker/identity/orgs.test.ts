import { readdirSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import {
  expectRefusal,
  joinOrg,
  keyClient,
  newPentest,
  PASSWORD,
  setUpOwner,
  signIn,
} from '../../support/tracker.ts';
import { attemptSignIn, newMember, newOrg } from './team.ts';

const server = useServer();
let olive: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  olive = await setUpOwner(server);
});

const column = (page, field) => page.items.map((item) => item[field]);
const statuses = (replies) => replies.map((reply) => reply.status).sort();

describe('organizations', () => {
  test("the server's last one cannot be deleted", async () => {
    const { org } = await olive.get('/me');
    await expectRefusal(olive.send('DELETE', `/orgs/${org.id}`), 409, /last organization/);
  });

  test('one is created, listed and renamed, and its own log tells of it', async () => {
    const org = await newOrg(server, olive, 'Blue Team');
    expect(org).toMatchObject({ slug: 'blue-team', role: 'owner' });
    expect(column(await olive.get('/orgs'), 'slug')).toEqual(['red-team', 'blue-team']);
    expect(column(await olive.get('/orgs?q=TEAM&sort=name'), 'slug')).toEqual(['blue-team', 'red-team']);
    expect(await olive.patch(org.path, { name: 'Purple' })).toMatchObject({
      name: 'Purple',
      slug: 'blue-team',
    });
    expect(await olive.patch(org.path, { slug: 'Purple' })).toMatchObject({ slug: 'purple' });
    expect(await olive.patch(org.path, {})).toMatchObject({ name: 'Purple' });
    await expectRefusal(olive.send('PATCH', org.path, { slug: 'red-team' }), 409, /"red-team" is taken/);
    await expectRefusal(olive.send('PATCH', org.path, { slug: 'a b' }), 400, /slug/);
    expect(column(await org.owner.get('/audit?sort=created_at'), 'action')[0]).toBe('POST /orgs');
  });

  test('of several with one slug, one is created', async () => {
    const replies = await Promise.all(
      [1, 2, 3].map(() => olive.send('POST', '/orgs', { name: 'x', slug: 'twin' })),
    );
    expect(statuses(replies)).toEqual([201, 409, 409]);
  });

  test('a session switches alone, and takes the role held there', async () => {
    const [home, away] = [await newOrg(server, olive, 'Home'), await newOrg(server, olive, 'Away')];
    const sam = await newMember(server, home, 'sam', 'admin');
    await expectRefusal(sam.send('POST', '/session/org', { org_id: away.id }), 404, /not found/);
    await joinOrg(olive, away.id, 'SAM', { role: 'viewer' });
    const second = await signIn(server, 'sam');
    const there = { org: { id: away.id }, role: 'viewer' };
    expect(await sam.post('/session/org', { org_id: away.id })).toMatchObject(there);
    expect(await sam.get('/me')).toMatchObject(there);
    expect(await second.get('/me')).toMatchObject({ org: { id: home.id }, role: 'admin' });
    await expectRefusal(second.send('POST', away.members, { username: 'olive' }), 403, /yours is viewer/);
  });

  test('deleting one takes its data, files, keys and sessions, even while others write', async () => {
    const org = await newOrg(server, olive, 'Doomed');
    const key = await keyClient(server, org.owner);
    const pentest = await newPentest(key);
    const storedFiles = () =>
      readdirSync(join(server.dataDir, 'files'), { recursive: true, withFileTypes: true }).filter(
        (entry) => entry.isFile() && entry.name !== 'parapet-owner.json',
      );
    await key.post(`${pentest.path}/ingest`, {
      content:
        '<nmaprun scanner="nmap"><host><status state="up"/><address addr="192.0.2.1" addrtype="ipv4"/></host></nmaprun>',
    });
    expect(storedFiles()).toHaveLength(1);

    const write = () => key.send('PATCH', pentest.path, { name: 'busy' });
    const [deleted, ...writes] = await Promise.all([
      olive.send('DELETE', org.path),
      ...Array.from({ length: 8 }, write),
    ]);
    expect(deleted.status).toBe(204);
    for (const { status } of writes) expect([200, 401, 404]).toContain(status);
    for (const client of [key, org.owner]) expect((await client.send('GET', '/me')).status).toBe(401);
    expect(storedFiles()).toEqual([]);
    expect((await olive.get('/orgs?slug=doomed')).total).toBe(0);
  });
});

describe('members', () => {
  let org: Awaited<ReturnType<typeof newOrg>>;
  let ada: Awaited<ReturnType<typeof newMember>>;
  beforeAll(async () => {
    org = await newOrg(server, olive, 'Crew');
    ada = await newMember(server, org, 'Ada', 'admin');
  });

  test('are added, listed and filtered', async () => {
    const max = await ada.post(org.members, { username: 'max', password: PASSWORD });
    expect(max).toMatchObject({ user_id: max.id, username: 'max', role: 'member' });
    expect(column(await ada.get(org.members), 'username')).toEqual(['olive', 'Ada', 'max']);
    expect(column(await ada.get(`${org.members}?sort=role`), 'role')).toEqual(['member', 'admin', 'owner']);
    expect(column(await ada.get(`${org.members}?role=admin,owner&q=AD`), 'username')).toEqual(['Ada']);
  });

  test.each([
    [{ username: 'ghost' }, 400, /password is required.*Invite/],
    [{ username: 'sam' }, 400, /password is required.*Invite/],
    [{ username: 'sam', password: PASSWORD }, 409, /is taken. Invite/],
    [{ username: 'ADA', password: PASSWORD }, 409, /already a member/],
    [{ username: 'new', password: 'short' }, 400, /password.*8/],
    [{ username: 'new', password: '' }, 400, /password.*8/],
    [{ username: 'new', role: 'root' }, 400, /viewer, member, admin, owner/],
    [{ username: 'a\0b', password: PASSWORD }, 400, /username/],
  ])('adding %j is refused', (body, status, cause) =>
    expectRefusal(ada.send('POST', org.members, body), status, cause),
  );

  test('adding someone never sets their password or moves their sign-in', async () => {
    const own = await ada.post('/orgs', { name: "Ada's own" });
    const members = `/orgs/${own.id}/members`;
    await expectRefusal(
      ada.send('POST', members, { username: 'Ｏlive', password: 'chosen by ada' }),
      409,
      /taken/,
    );
    await joinOrg(ada, own.id, 'olive', { role: 'viewer' });
    expect((await attemptSignIn(server, 'olive', { password: 'chosen by ada' })).status).toBe(401);
    expect((await attemptSignIn(server, 'olive')).body).toMatchObject({
      org: { slug: 'red-team' },
      role: 'owner',
    });
    expect(column(await ada.get('/orgs'), 'slug')).toEqual(['crew', 'ada-s-own']);
  });

  test("neither an admin nor an owner's admin key can make, change or remove an owner", async () => {
    for (const client of [ada, await keyClient(server, org.owner, { role: 'admin' })]) {
      for (const [method, path, body] of [
        ['POST', org.members, { username: 'puppet', password: PASSWORD, role: 'owner' }],
        ['POST', org.members, { username: 'sam', role: 'owner' }],
        ['PATCH', ada.path, { role: 'owner' }],
        ['PATCH', org.ownerPath, { role: 'viewer' }],
        ['DELETE', org.ownerPath],
      ]) {
        await expectRefusal(client.send(method, path, body), 403, /Only an owner/);
      }
    }
    expect((await attemptSignIn(server, 'puppet')).status).toBe(401);
  });

  test("a key reaches none of its issuer's other organizations", async () => {
    const key = await keyClient(server, org.owner, { role: 'admin' });
    const { org: other } = await olive.get('/me');
    expect(await key.get('/orgs')).toMatchObject({ total: 1, items: [{ id: org.id, role: 'admin' }] });
    await expectRefusal(key.send('GET', `/orgs/${other.id}/members`), 404, /not found/);
    await expectRefusal(key.send('POST', '/session/org', { org_id: other.id }), 404, /not found/);
    await expectRefusal(key.send('POST', '/session/org', { org_id: org.id }), 403, /sign in/);
    await expectRefusal(key.send('POST', '/orgs', { name: 'Escape' }), 403, /sign in/);
  });

  test('a new role binds sessions and keys at once, and removal ends them for good', async () => {
    const dana = await newMember(server, org, 'dana', 'admin');
    const key = await keyClient(server, dana);
    expect(
      column(await ada.get(`/api-keys?user_id=${dana.id}&q=TEST&sort=-last_used_at`), 'username'),
    ).toEqual(['dana']);
    expect(await ada.patch(dana.path, { role: 'Viewer' })).toMatchObject({ role: 'viewer' });
    for (const client of [dana, key]) expect((await client.get('/me')).role).toBe('viewer');
    await ada.delete(dana.path);
    await joinOrg(ada, org.id, 'dana');
    for (const client of [dana, key]) expect((await client.send('GET', '/me')).status).toBe(401);
  });

  test('a request held open does not outlast its role', async () => {
    const eve = await newMember(server, org, 'eve', 'admin');
    const headers = { ...eve.headers, 'Content-Type': 'application/json' };
    const held = request(`${server.url}/api/v1${eve.path}`, { method: 'PATCH', headers });
    const status = new Promise((resolve) =>
      held.on('response', (reply) => resolve(reply.resume().statusCode)),
    );
    await new Promise((resolve) => held.write('{"role":', resolve));
    await eve.get(org.members);
    await ada.patch(eve.path, { role: 'viewer' });
    held.end('"admin"}');
    expect(await status).toBe(403);
    expect((await eve.get('/me')).role).toBe('viewer');
  });

  test('anyone can leave, but not through a key, and cannot remove another', async () => {
    const lee = await newMember(server, org, 'lee', 'member');
    await expectRefusal(lee.send('DELETE', ada.path), 403, /role admin/);
    await expectRefusal((await keyClient(server, lee)).send('DELETE', lee.path), 403, /role admin/);
    await lee.delete(lee.path);
    expect((await ada.get(`${org.members}?q=lee`)).total).toBe(0);
  });

  test('the last owner stays, even when two step down at once', async () => {
    await expectRefusal(olive.send('PATCH', org.ownerPath, { role: 'admin' }), 409, /last owner/);
    await expectRefusal(olive.send('DELETE', org.ownerPath), 409, /last owner/);
    await olive.patch(org.ownerPath, { role: 'owner' });
    await olive.patch(ada.path, { role: 'owner' });
    const replies = await Promise.all([
      olive.send('PATCH', org.ownerPath, { role: 'admin' }),
      ada.send('PATCH', ada.path, { role: 'admin' }),
    ]);
    expect(statuses(replies)).toEqual([200, 409]);
    expect((await ada.get(`${org.members}?role=owner`)).total).toBe(1);
  });
});
