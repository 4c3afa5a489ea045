import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { expectRefusal, keyClient, newPentest, setUpOwner } from '../../support/tracker.ts';

const VECTOR = 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H';
const server = useServer();
let owner: Awaited<ReturnType<typeof setUpOwner>>;
let path: string;
beforeAll(async () => {
  owner = await setUpOwner(server);
  ({ path } = await newPentest(owner, { name: 'Spring Review', client: 'Müller Bank Ltd.', code: 'WEB' }));
  const { id: asset_id } = await owner.post(`${path}/assets`, { kind: 'domain', value: 'app.shop.example' });
  await owner.post(`${path}/assets`, { kind: 'domain', value: 'bücher.example' });
  await owner.post(`/assets/${asset_id}/aliases`, { value: 'old-name.test' });
  for (const value of ['https://cdn.seen.test/a.js', 'https://owasp.org/'])
    await owner.post(`${path}/observations`, { asset_id, kind: 'url', value });
});

async function preview(fields) {
  const { id } = await owner.post(`${path}/findings`, { title: 'A', ...fields });
  return owner.get(`/findings/${id}/library-preview`);
}

test.each([
  ["MÜLLER BANK's site, müller-bank, **Müller** Bank", "[client]'s site, [client], **[client]"],
  ['In spring review (WEB), see web-001.', 'In [engagement] (WEB), see [finding].'],
  ['APP.shop.example, a.b.shop.example. _old-name.test_', '[host], [host]. _[host]_'],
  [
    'x.seen.test shop\\.example shop[.]example shop.example.pem BÜCHER.example',
    '[host] [host] [host] [host] [host]',
  ],
  ['Mail Jo.Doe+x@Shop.example.', 'Mail [email].'],
  ['See https://u:p@app.shop.example:8443/a?b[]=1, shop.example/x.', 'See [URL], [URL].'],
  ['[https://shop.example/a](https://shop.example/a)', '[[URL]]([URL])'],
  ['https://other.example/?to=%2F%2Fshop.example', 'https://other.example/?to=%2F%2F[host]'],
  [
    '10.1.2.3:80, 2001:DB8::1, fe80::/10 http://[::1]/a 192.0.2.9.',
    '[address]:80, [address], fe80::/10 http://[::1]/a [address].',
  ],
  ['https://wiki.mozilla.org/muller/Müller_Bank', 'https://wiki.mozilla.org/[client]/[client]'],
  ['https://owasp.org/spring-review/WEB-001/WEB', 'https://owasp.org/[engagement]/[finding]/WEB'],
  ['https://owasp.org/M%C3%BCller%20Bank?q=M%C3%9CLLER%2BBANK', 'https://owasp.org/[client]?q=[client]'],
  ['https://other.example/?to=jo%40shop.example', 'https://other.example/?to=[email]'],
  ['https://other.example/?to=shop.example%2Fpayroll', 'https://other.example/?to=[URL]'],
  [
    'https://other.example/?a=%252Fshop%252Eexample&b=%252F10.1.2.3',
    'https://other.example/?a=%252F[host]&b=%252F[address]',
  ],
  ['Before ![the shop](attachment:12) after', 'Before  after'],
])('%s is cleaned, and cleaning again changes nothing', async (description, cleaned) => {
  expect((await preview({ description })).description).toBe(cleaned);
  expect((await preview({ description: cleaned })).description).toBe(cleaned);
});

test.each([
  'https://owasp.org/www-project-web-security-testing-guide/',
  'nginx 1.18.0, version 12.2.1.3, v1.2.3.4, Chrome/120.0.6099.109, OID 1.3.6.1.4.1',
  'A website at workshop.example, Face::add at 12:30:45, CVE-2021-44228',
])('%s stays', async (description) => {
  expect((await preview({ description })).description).toBe(description);
});

test('the longest texts of odd shapes are cleaned', async () => {
  const shapes = { description: 'a.', impact: '[', reproduction: '1:', remediation: 'a', references: 'a-' };
  const texts = Object.entries(shapes).map(([name, unit]) => [name, `${unit.repeat(90_000)} shop.example`]);
  const cleaned = await preview(Object.fromEntries(texts));
  expect(Object.keys(shapes).map((name) => cleaned[name].slice(-7))).toEqual(Array(5).fill(' [host]'));
});

test('a saved finding is its preview, and starts a finding for another client', async () => {
  const { id } = await owner.post(`${path}/findings`, {
    title: 'Injection on shop.example',
    affected_asset: 'unlisted.test',
    references: 'https://unlisted.test/doc',
    cvss_vector: `${VECTOR}/MAV:P/MC:N/MI:N`,
    tags: 'sqli,asset:shop.example,Müller Bank',
    assignee: 'sam',
  });
  const expected = {
    title: 'Injection on [host]',
    references: '[URL]',
    cvss_vector: VECTOR,
    severity: 'critical',
    tags: 'sqli,[client]',
  };
  expect(await owner.get(`/findings/${id}/library-preview`)).toMatchObject(expected);
  const entry = await owner.post(`/findings/${id}/library`, { impact: 'Hurts Müller Bank' });
  expect(entry).toMatchObject({ ...expected, impact: 'Hurts [client]' });

  const other = await newPentest(owner);
  const agent = await keyClient(server, owner, { pentest_id: other.id });
  expect((await agent.get('/library?q=SQLI+injection')).items).toEqual([entry]);
  const started = await agent.post(`${other.path}/findings/from-library`, {
    entry_id: entry.id,
    title: 'Mine',
    impact: null,
  });
  expect(started).toMatchObject({
    ...expected,
    title: 'Mine',
    impact: null,
    affected_asset: null,
    assignee: null,
  });
});

test('the preview places each replacement, and a person can keep some', async () => {
  await owner.post(`${path}/findings`, { title: 'Another', affected_asset: 'third.example' });
  const { id } = await owner.post(`${path}/findings`, {
    title: 'In vendor.com',
    affected_asset: 'first.example,second.example',
    impact: 'first.example, second.example, third.example',
    tags: 'web,a.initrode.com,b.initrode.com',
  });
  const { replacements } = await owner.get(`/findings/${id}/library-preview`);
  expect(
    replacements.map(({ field, start, end, original }) => `${field} ${start}-${end} ${original}`),
  ).toEqual([
    'title 3-9 vendor.com',
    'impact 0-6 first.example',
    'impact 8-14 second.example',
    'impact 16-22 third.example',
    'tags 4-10 a.initrode.com',
    'tags 11-17 b.initrode.com',
  ]);
  const save = (client, keep) => client.send('POST', `/findings/${id}/library`, { keep });
  expect((await save(owner, ['vendor.com'])).body).toMatchObject({
    title: 'In vendor.com',
    impact: '[host], [host], [host]',
    tags: 'web,[host]',
  });
  await expectRefusal(save(owner, ['initrode.com']), 400, 'keep has "initrode.com"');
  const agent = await keyClient(server, owner, {
    pentest_id: Number(path.split('/').at(-1)),
    can_publish: true,
  });
  expect((await save(agent, ['vendor.com'])).status).toBe(403);
});

test('a write-up is created, changed and deleted', async () => {
  const entry = `/library/${(await owner.post('/library', { title: 'Weak TLS', cwe: 326 })).id}`;
  expect(await owner.patch(entry, { cvss_vector: VECTOR })).toMatchObject({
    cwe: 'CWE-326',
    severity: 'critical',
  });
  await expectRefusal(owner.send('PATCH', entry, { tags: 'asset:a.test' }), 400, 'must not name an asset');
  await owner.send('DELETE', entry);
  await expectRefusal(owner.send('GET', entry), 404, 'not found');
});

test('a finding that starts from a write-up cannot claim a retest result', async () => {
  const { id: entry_id } = await owner.post('/library', { title: 'Open redirect' });
  const reply = owner.send('POST', `${path}/findings/from-library`, { entry_id, retest_result: 'fixed' });
  await expectRefusal(reply, 400, 'unknown field "retest_result"');
});

test("a write-up gets the client's and the engagement's name when it is used", async () => {
  const use = async (fields) =>
    owner.send('POST', `${path}/findings/from-library`, {
      entry_id: (await owner.post('/library', fields)).id,
    });
  expect((await use({ title: 'XSS at [client]', impact: 'In [engagement], on [host]' })).body).toMatchObject({
    title: 'XSS at Müller Bank Ltd.',
    impact: 'In Spring Review, on [host]',
  });
  await expectRefusal(use({ title: '[client]'.repeat(100) }), 400, 'title must have at most 1000 characters');
});
