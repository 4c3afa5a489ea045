import { once } from 'node:events';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { scratchFolder, useServer } from './support/server.ts';
import { expectRefusal, keyClient, PASSWORD, setUpOwner, uploadForm } from './support/tracker.ts';
import { fillEngagement, inputsOf, operations, pathOf, sampleOf, withStandIns } from './support/world.ts';
import { basic, clientOf } from './taxii/client.ts';
import { sync, clientOf as taxii1Client } from './taxii/v1/client.ts';
import { block, message, tag } from './taxii/v1/messages.ts';
import { har } from './tracker/api-endpoints/documents.ts';
import { partsOf, zipOf } from './tracker/reports/word-files.ts';

// The promises of SECURITY.md that span routes or services. The others are tested beside their feature.
const server = useServer(() => ({ ...withStandIns(), env: { SVC_LOG: 'debug' } }));
const given = {};
beforeAll(async () => {
  const owner = await setUpOwner(server);
  Object.assign(given, {
    owner,
    ids: await fillEngagement(owner, 'sample'),
    document: await owner.get('/openapi.json'),
  });
  await sync(
    server,
    `services: [{id: inbox, type: inbox, address: /inbox}, {id: poll, type: poll, address: /poll}]
collections: [{name: feed, service_ids: [inbox, poll], accept_all_content: yes}]`,
  );
});
const exchange = taxii1Client(server, 'admin', 'admin-pass');

function call(operation, { query = {}, body = {}, headers = {} }) {
  const schemas = inputsOf(given.document, operation);
  const parameters = new URLSearchParams({ ...sampleOf(schemas.query, '', given.ids), ...query });
  const content = schemas.body
    ? { ...sampleOf(schemas.body, '', given.ids), ...body }
    : operation.upload && uploadForm('x', 'x');
  return given.owner.send(
    operation.method,
    `${pathOf(operation, given.ids)}?${parameters}`,
    content,
    headers,
  );
}

describe('every tracker route', () => {
  test('refuses a change from another origin, as JSON or as an upload', async () => {
    for (const operation of operations.filter(({ method }) => method !== 'GET'))
      await expectRefusal(
        call(operation, { headers: { Origin: 'https://other.example' } }),
        403,
        /another origin/,
      );
  });

  test('refuses a field that it does not list', async () => {
    for (const operation of operations.filter(({ body }) => body))
      await expectRefusal(call(operation, { body: { password_hash: 'x' } }), 400, /password_hash/);
  });

  test('filters and sorts by listed fields alone', async () => {
    for (const operation of operations.filter(({ query }) => query?.shape.sort)) {
      await expectRefusal(call(operation, { query: { sort: 'password_hash' } }), 400, /sort/);
      await expectRefusal(call(operation, { query: { password_hash: 'scrypt' } }), 400, /password_hash/);
    }
  });
});

describe('what an input names is never fetched or read', () => {
  const place = { connections: 0 };
  const listener = createServer((socket) => {
    place.connections++;
    socket.destroy();
  });
  beforeAll(async () => {
    await once(listener.listen(0, '127.0.0.1'), 'listening');
    place.url = `http://127.0.0.1:${listener.address().port}/a`;
    place.path = join(scratchFolder(), 'message.xml');
    writeFileSync(place.path, message('Poll_Request', { collection_name: 'feed' }));
  });
  afterAll(() => listener.close());

  test('by TAXII 1.1, as a body, an entity or an inclusion', async () => {
    const inbox = (content) =>
      message('Inbox_Message', {}, tag('Destination_Collection_Name', 'feed'), block(content));
    for (const target of [place.url, place.path, pathToFileURL(place.path).href]) {
      expect((await exchange.send('/poll', target)).status).toBe('BAD_MESSAGE');
      for (const doctype of [
        `[<!ENTITY e SYSTEM "${target}">]`,
        `[<!ENTITY % e SYSTEM "${target}"> %e;]`,
        `SYSTEM "${target}"`,
      ])
        expect((await exchange.send('/inbox', `<!DOCTYPE a ${doctype}>${inbox('&e;')}`)).status).toBe(
          'BAD_MESSAGE',
        );
      await exchange.fill('feed', [`<include xmlns="http://www.w3.org/2001/XInclude" href="${target}"/>`]);
    }
    expect((await exchange.poll('feed')).contents).toEqual(
      Array(3).fill(expect.stringMatching(/^<include [^<]*$/)),
    );
    expect(place.connections).toBe(0);
  });

  test('by an API document, a finding or a Word template', async () => {
    const { owner, ids } = given;
    const paths = { '/a': { get: { parameters: [{ $ref: place.url }] } }, '/b': { $ref: place.url } };
    for (const document of [
      { openapi: '3.0.0', servers: [{ url: place.url }], paths },
      har({ url: place.url }),
      { item: [{ request: place.url }] },
    ])
      await owner.post(`/assets/${ids.asset_id}/api-endpoints/bulk`, { document });
    await owner.patch(`/findings/${ids.finding_id}`, { status: 'open', description: `![far](${place.url})` });
    const parts = partsOf((await owner.send('GET', '/org/report-template/starter')).bytes);
    const link = `<Relationship Id="far" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/image" Target="${place.url}" TargetMode="External"/>`;
    const links = 'word/_rels/document.xml.rels';
    parts[links] = parts[links].replace('</Relationships>', `${link}$&`);
    await owner.put('/org/report-template', uploadForm(zipOf(parts), 'a.docx'));
    for (const type of ['html', 'docx']) await owner.get(`/pentests/${ids.pentest_id}/report.${type}`);
    expect(place.connections).toBe(0);
  });
});

test("neither a file's name nor an entry in its archive decides where anything is written", async () => {
  const { owner, ids } = given;
  const outside = join(scratchFolder(), 'escaped.xml');
  const name = `${'../'.repeat(12)}${outside}`;
  const parts = partsOf((await owner.send('GET', '/org/report-template/starter')).bytes);
  await owner.put(
    '/org/report-template',
    uploadForm(zipOf({ ...parts, [name]: '<a/>', [outside]: '<a/>' }), name),
  );
  await owner.get(`/pentests/${ids.pentest_id}/report.docx`);
  await owner.post(`/pentests/${ids.pentest_id}/ingest?format=naabu`, uploadForm('192.0.2.1:80', name));
  await owner.post(`/findings/${ids.finding_id}/attachments`, uploadForm('x', `a.png/${name}`));
  expect(existsSync(outside)).toBe(false);
  expect(readdirSync(server.dataDir, { recursive: true }).join()).not.toContain('escaped');
});

test('XML stays bounded in depth with the huge-tree setting on', async () => {
  const deep = `${'<a>'.repeat(100_000)}${'</a>'.repeat(100_000)}`;
  expect(await exchange.push(['feed'], [block(deep)])).toMatchObject({
    status: 'BAD_MESSAGE',
    message: expect.stringMatching(/256/),
  });
});

test('the most detailed log holds no credential of either service', async () => {
  const admin = clientOf(server, basic('admin', 'admin-pass'));
  await admin.send('POST', '/management/accounts', { username: 'ann', password: 'first secret' });
  await sync(server, 'accounts: [{username: ann, password: second secret}]');
  await admin.send('POST', '/management/auth', { username: 'ann', password: 'wrong secret' });
  const { token } = (
    await admin.send('POST', '/management/auth', { username: 'ann', password: 'second secret' })
  ).body;
  expect((await clientOf(server, `Bearer ${token}`).get('/taxii2/')).status).toBe(200);
  const agent = await keyClient(server, given.owner);
  const invitation = await agent.post(`/orgs/${given.ids.org_id}/invitations`, {});
  await agent.post('/invitations/accept', {
    token: invitation.token,
    username: 'invited',
    password: PASSWORD,
  });
  await agent.get('/me');
  await server.program.waitFor(/\/management\/auth.*\/api\/v1\/me/s);
  const secrets = [
    'admin-pass',
    btoa('admin:admin-pass'),
    'first secret',
    'second secret',
    'wrong secret',
    'scrypt:',
    token,
    invitation.token,
    PASSWORD,
  ];
  for (const secret of [
    ...secrets,
    agent.headers.Authorization.slice(-40),
    given.owner.headers.Cookie.slice(-43),
  ])
    expect(server.output()).not.toContain(secret);
});

test('TAXII hides which accounts exist, and its throttle ignores forged addresses and ends', async () => {
  await sync(server, 'accounts: [{username: tom, password: right}]');
  const attempt = async (username, password, n = 0) => {
    const forged = {
      'X-Forwarded-For': `203.0.113.${n}`,
      'X-Real-IP': `203.0.113.${n}`,
      Forwarded: `for=203.0.113.${n}`,
    };
    const { status, text } = await clientOf(server, basic(username, password)).get('/taxii2/', forged);
    return { status, text };
  };
  const unknown = await attempt('ghost', 'guess');
  expect(unknown.status).toBe(401);
  for (let n = 0; n < 10; n++) expect(await attempt('tom', `guess ${n}`, n)).toEqual(unknown);
  expect((await attempt('tom', 'right', 99)).status).toBe(429);
  await server.sql('update parapet_sign_in_failures set expires_at = now()');
  expect((await attempt('tom', 'right')).status).toBe(200);
});
