import { gzipSync } from 'node:zlib';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { beforeAll, describe, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { apiClient, cookieClient, newPentest, PASSWORD, setUpOwner, signIn } from '../../support/tracker.ts';
import { stix, tools, useExchange } from '../../taxii/client.ts';
import { marked, ownTlp, TLP1 } from '../../taxii/tlp/markings.ts';
import { expectAccessible, press, useBrowser } from './browser.ts';

const MARKUP = '<img src=x onerror=alert(1)>';
const { server, create, newCollection } = useExchange({ ownProcess: true });
const browser = useBrowser(server);
const see = (page, text) => page.getByText(text).first().waitFor();
const confirm = (page, name) => page.getByRole('dialog').getByRole('button', { name, exact: true }).click();
const upload = (page, name, content) =>
  page.getByLabel('Upload STIX bundles').setInputFiles({ name, mimeType: '', buffer: Buffer.from(content) });

async function enterExchange(page, username = 'admin', password = 'admin-pass') {
  await page.getByLabel('TAXII username').fill(username);
  await page.getByLabel('TAXII password').fill(password);
  await press(page, 'Sign in');
}

let owner: ReturnType<typeof apiClient>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

test('an owner adds a viewer, issues a key, edits instructions and reads the log and the reference', async () => {
  const page = await browser.open('/settings/members', { as: owner });
  const go = (name) => page.getByRole('link', { name, exact: true }).click();
  await press(page, 'Create user');
  await page.getByLabel('Username').fill(MARKUP);
  await page.getByLabel('First password').fill(PASSWORD);
  await page.getByRole('dialog').getByLabel('Role').selectOption('viewer');
  await press(page, 'Create');
  await see(page, MARKUP);

  await go('API keys');
  await press(page, 'New key');
  await page.getByLabel('Name', { exact: true }).fill('agent');
  await press(page, 'Create key');
  await see(page, 'Copy the key now');
  await page.keyboard.press('Escape');
  await press(page, 'Back to the key');
  await page.goBack();
  await press(page, 'Keep editing');
  const snippet = JSON.parse(await page.locator('pre', { hasText: 'mcpServers' }).textContent()).mcpServers
    .parapet;
  const { env } = snippet;
  const proxy = new Client({ name: 'pasted', version: '1' });
  await proxy.connect(new StdioClientTransport(snippet));
  const offered = await proxy.listTools().finally(() => proxy.close());
  expect(offered.tools.length).toBeGreaterThan(0);
  const agent = apiClient({ url: env.SVC_URL }, { Authorization: `Bearer ${env.SVC_API_KEY}` });
  expect((await agent.get('/me')).role).toBe('member');
  await expectAccessible(page);
  await press(page, 'Done');
  await press(page, 'Revoke the key agent');
  await press(page, 'Revoke');
  await see(page, 'No API keys yet');

  await go('Instructions');
  await press(page, 'Edit instructions');
  await page.locator('textarea').fill('Mine');
  browser.forgive(/412/);
  await owner.put('/org/rt-instructions', { content: 'Theirs' });
  await press(page, 'Save');
  await see(page, 'Someone changed the instructions');
  expect((await owner.get('/org/rt-instructions')).content).toBe('Theirs');
  await press(page, 'Replace their version');
  await page.getByRole('button', { name: 'Edit instructions' }).waitFor();
  expect((await owner.get('/org/rt-instructions')).content).toBe('Mine');

  await go('Audit log');
  await see(page, 'olive revoked the API key agent');
  await page.getByLabel('To', { exact: true }).fill('2001-01-01');
  await press(page, 'Show everything');
  await see(page, 'olive revoked the API key agent');
  expect(await page.getByLabel('To', { exact: true }).inputValue()).toBe('');
  await page.getByLabel('User', { exact: true }).selectOption({ label: MARKUP });
  await see(page, 'Nothing matches');
  await go('API reference');
  await page.getByLabel('Search operations').fill('post api-keys');
  await go('Issue an API key, which is shown only once');
  await see(page, `-d '{"name":"..."}'`);

  browser.forgive(/403/);
  const viewer = await browser.open('/settings/members', { as: await signIn(server, MARKUP) });
  await see(viewer, 'olive');
  expect(await viewer.getByRole('button', { name: /Invite|Create user|Remove|Change role/ }).count()).toBe(0);
  expect(await viewer.getByRole('link', { name: /^(API keys|Organization|Audit log)$/ }).count()).toBe(0);
  await viewer.getByRole('link', { name: 'Instructions' }).click();
  await see(viewer, 'Mine');
  expect(await viewer.getByRole('button', { name: /Edit|Reset/ }).count()).toBe(0);
  await viewer.getByRole('link', { name: 'Password' }).click();
  for (const label of ['Current password', 'New password', 'New password again'])
    await viewer.getByLabel(label, { exact: true }).fill('not the password');
  await press(viewer, 'Change password');
  expect(await viewer.getByRole('alert').textContent()).toMatch(/password/i);
  expect(await viewer.getByRole('dialog').count()).toBe(0);
});

test('a key for one engagement publishes only if that was ticked', async () => {
  const { id } = await newPentest(owner);
  const page = await browser.open(`/settings/keys?pentest_id=${id}`, { as: owner });
  for (const name of ['careful', 'trusted']) {
    await press(page, 'New key');
    const dialog = page.getByRole('dialog');
    await dialog.getByLabel('Name', { exact: true }).fill(name);
    expect(await dialog.getByLabel('May publish findings').count()).toBe(0);
    await dialog.getByLabel('Engagement').selectOption(String(id));
    if (name === 'trusted') await dialog.getByLabel('May publish findings').check();
    await press(page, 'Create key');
    await press(page, 'Done');
  }
  await page.getByRole('row', { name: /trusted.*May publish findings/ }).waitFor();
  expect((await owner.get(`/api-keys?pentest_id=${id}&sort=name`)).items).toMatchObject([
    { can_publish: false },
    { can_publish: true },
  ]);
});

test("an engagement's instructions are neither saved over nor reset unseen", async () => {
  browser.forgive(/412/);
  const { id, path } = await newPentest(owner);
  const rules = `${path}/rt-instructions`;
  await owner.put(rules, { content: 'First' });
  const page = await browser.open(`/engagements/${id}/settings`, { as: owner });
  await press(page, 'Edit instructions');
  await page.locator('textarea').fill('Mine');
  await owner.put(rules, { content: 'Theirs' });
  await press(page, 'Save');
  await press(page, 'Keep both');
  await press(page, 'Save');
  await page.getByRole('paragraph').getByText('Mine').waitFor();
  expect((await owner.get(rules)).content).toBe('Mine\n\nTheirs');

  await press(page, 'Reset');
  await owner.put(rules, { content: 'Later' });
  await confirm(page, 'Reset');
  await see(page, 'Someone has just changed the instructions');
  expect((await owner.get(rules)).content).toBe('Later');
});

test('a TAXII account uploads and browses objects, and signs in again when its token fails', async () => {
  browser.forgive(/401/);
  await newCollection();
  const page = await browser.open('/intelligence');
  await enterExchange(page);
  await page.getByRole('link', { name: 'Feed', exact: true }).click();
  const objects = [...tools(50), stix('tool', { name: MARKUP, x_size: 'BIG' }), { type: 'tool' }];
  const text = JSON.stringify({ objects }).replace('"BIG"', '9007199254740993');
  const file = {
    name: 'feed.json',
    mimeType: 'application/json',
    buffer: Buffer.from(`\ufeff${text}`, 'utf16le'),
  };
  await page.getByLabel('Upload STIX bundles').setInputFiles(file);
  await see(page, 'Stored 51 of 52 objects. The server refused 1.');
  await page.getByRole('link', { name: 'Next page' }).click();
  await page.getByRole('link', { name: MARKUP }).click();
  await see(page, '"x_size": 9007199254740993');
  await expectAccessible(page);

  await page.keyboard.press('Escape');
  await page.getByLabel('Property value').fill(MARKUP);
  await press(page, 'Add filter');
  await see(page, '1 object on this page');
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Remove the filter name' }).click();
  await see(page, '50 objects on this page');

  await page.goto(`${server.url}/#/intelligence?tab=accounts`);
  await press(page, 'New account');
  await page.getByLabel('Username').fill('reader');
  await page.getByLabel('Password').fill(PASSWORD);
  await page.getByLabel('May read Feed').check();
  await page.evaluate(
    `sessionStorage['taxii-session'] = sessionStorage['taxii-session'].replace('"token":"', '"token":"x')`,
  );
  await press(page, 'Create');
  await enterExchange(page);
  await page.getByLabel('TAXII password').waitFor({ state: 'detached' });
  await press(page, 'Create');
  await page.getByRole('row', { name: /reader 1 collection 0 collections/ }).waitFor();
});

test('members change role, leave and are removed, and an organization is renamed and deleted', async () => {
  browser.forgive(/40[0139]/);
  const { org } = await owner.get('/me');
  for (const username of ['ann', 'bob', 'cy'])
    await owner.post(`/orgs/${org.id}/members`, { username, password: PASSWORD, role: 'member' });
  const page = await browser.open('/settings/members', { as: owner });
  await press(page, 'Change role of ann');
  await page.getByRole('dialog').getByLabel('Role').selectOption('admin');
  await press(page, 'Save');
  await page.getByRole('row', { name: /^ann Admin/ }).waitFor();
  await press(page, 'Remove bob');
  await confirm(page, 'Remove');
  await page.getByRole('row', { name: /^bob/ }).waitFor({ state: 'detached' });
  await press(page, 'Leave organization');
  await confirm(page, 'Leave');
  expect(await page.getByRole('alert').textContent()).toMatch(/owner/);

  const leaver = await browser.open('/settings/members', { as: await signIn(server, 'cy') });
  await press(leaver, 'Leave organization');
  await confirm(leaver, 'Leave');
  await leaver.getByRole('heading', { name: /Sign in/, level: 1 }).waitFor();

  const ann = await signIn(server, 'ann');
  const spare = await ann.post('/orgs', { name: 'Spare' });
  const reply = await apiClient(server).send('POST', '/session', {
    username: 'ann',
    password: PASSWORD,
    org: spare.slug,
  });
  const other = await browser.open('/settings/organization', { as: cookieClient(server, reply) });
  await press(other, 'Rename');
  await other.getByRole('dialog').getByLabel('Name', { exact: true }).fill('Blue Team');
  await press(other, 'Save');
  await other.getByRole('main').getByText('Blue Team').waitFor();
  await press(other, 'Delete');
  await other.getByLabel('Type spare to confirm').fill('spare');
  await confirm(other, 'Delete');
  await other.getByRole('heading', { name: /Sign in/, level: 1 }).waitFor();
  const receipt = await other.getByRole('link', { name: 'record of destruction' }).getAttribute('href');
  expect(await (await fetch(receipt)).text()).toContain('<td>spare</td>');
  expect((await ann.get('/orgs')).total).toBe(1);
});

test('an administrator manages roots and collections, uploads gzip, and gives up the role', async () => {
  browser.forgive(/40[039]/);
  await create('accounts', { username: 'deputy', password: PASSWORD, is_admin: true });
  const page = await browser.open('/intelligence?tab=roots');
  const visit = (tab) => page.goto(`${server.url}/#/intelligence?tab=${tab}`);
  await enterExchange(page, 'deputy', PASSWORD);
  for (const title of ['Partners', 'Unused']) {
    await press(page, 'New API root');
    await page.getByRole('dialog').getByLabel('Title').fill(title);
    await press(page, 'Create');
    await page.getByRole('row', { name: title }).waitFor();
  }
  await press(page, 'Delete the API root Unused');
  await confirm(page, 'Delete');
  await page.getByRole('row', { name: 'Unused' }).waitFor({ state: 'detached' });
  await visit('collections');
  for (const title of ['Shared', 'Unused']) {
    await press(page, 'New collection');
    await page.getByRole('dialog').getByLabel('Title').fill(title);
    await page.getByRole('dialog').getByLabel('API root').selectOption({ label: 'Partners' });
    await press(page, 'Create');
    await page.getByRole('link', { name: title }).waitFor();
  }
  await press(page, 'Delete the collection Unused');
  await confirm(page, 'Delete');
  await page.getByRole('link', { name: 'Unused' }).waitFor({ state: 'detached' });

  await page.getByRole('link', { name: 'Shared' }).click();
  const first = stix('tool', { name: 'Old name' });
  const second = { ...first, name: 'New name', modified: '2024-01-01T00:00:00.000Z' };
  const packed = gzipSync(JSON.stringify({ objects: [first, second] }));
  await upload(page, 'cut.json.gz', packed.subarray(0, 40));
  await see(page, 'cut.json.gz is a gzip file that is damaged');
  await upload(page, 'empty.json', '{"objects":[]}');
  await see(page, 'no STIX objects');
  await upload(page, 'feed.json.gz', packed);
  await see(page, 'Stored 2 of 2 objects.');
  await page.getByRole('link', { name: 'New name' }).click();
  await page.getByRole('dialog').getByLabel('Version').selectOption(first.modified);
  await see(page, '"name": "Old name"');

  await visit('accounts');
  await press(page, 'Edit deputy');
  await page.getByLabel('May read Shared').check();
  await page.getByLabel('Administrator').uncheck();
  await press(page, 'Save');
  await page.getByRole('row', { name: /^Shared.* Read$/ }).waitFor();
  expect(await page.getByRole('button', { name: /^(New|Delete) / }).count()).toBe(0);
  await page.getByRole('link', { name: 'Shared' }).click();
  await see(page, 'New name');
  expect(await page.getByLabel('Upload STIX bundles').count()).toBe(0);
});

test('an administrator mends a root and a collection, and sees markings and late failures', async () => {
  const root = await create('api-roots', { title: 'Alies' });
  await create(`api-roots/${root.id}/collections`, { title: 'Marked', alias: 'marked' });
  const page = await browser.open('/intelligence?tab=roots');
  await enterExchange(page);
  await press(page, 'Edit the API root Alies');
  await page.getByRole('dialog').getByLabel('Title').fill('Allies');
  await press(page, 'Save');
  await see(page, '/taxii2/allies/');

  await page.goto(`${server.url}/#/intelligence?tab=collections`);
  await press(page, 'Edit the collection Marked');
  await page.getByLabel('Anyone can read').check();
  await see(page, 'Its API root is private');
  expect(await page.getByLabel('Highest TLP level').inputValue()).toBe('clear');
  await page.getByLabel('Highest TLP level').selectOption('amber+strict');
  await expectAccessible(page);
  await press(page, 'Save');
  await page.getByRole('row', { name: /Marked.*private root.*TLP:AMBER\+STRICT marked Allies/ }).waitFor();

  await page.getByRole('link', { name: 'Marked' }).click();
  const own = ownTlp('amber+strict');
  const [strict, green] = [{ ...marked(own.id), name: 'Strict' }, marked(TLP1.green)];
  await upload(page, 'list.json', JSON.stringify([strict, green, { ...green, name: 'Other' }, own]));
  await see(page, 'Stored 3 of 4 objects. The server refused 1.');
  await see(page, 'already stored with other content');
  await page.getByRole('row', { name: /Example tool TLP:GREEN/ }).waitFor();
  await page.getByLabel('TLP', { exact: true }).selectOption('amber+strict');
  await page.getByRole('link', { name: 'Example' }).waitFor({ state: 'detached' });
  await page.getByRole('link', { name: 'Strict' }).click();
  await page.getByRole('dialog').getByText('TLP:AMBER+STRICT').waitFor();
});

describe('a server with the tracker only', () => {
  const tracker = useServer({ args: ['--only', 'tracker'] });
  const trackerBrowser = useBrowser(tracker);
  test('says that it has no exchange', async () => {
    trackerBrowser.forgive(/404/);
    const page = await trackerBrowser.open('/intelligence', { as: await setUpOwner(tracker) });
    await see(page, 'This server runs without the TAXII exchange');
  });
});
