import { beforeAll, describe, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { apiClient, expectRefusal, keyClient, newPentest, setUpOwner } from '../../support/tracker.ts';

const CRITICAL = 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H';
const MEDIUM = 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:L/I:N/A:N';

const server = useServer();
let owner: ReturnType<typeof apiClient>;
let findings: string;
beforeAll(async () => {
  owner = await setUpOwner(server);
  findings = `${(await newPentest(owner)).path}/findings`;
});

const create = (fields = {}) => owner.post(findings, { title: 'SQL injection', ...fields });

test('anyone can score a vector', async () => {
  const anyone = apiClient(server);
  const vector = 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:C/C:H/I:H/A:H/E:U';
  expect(await anyone.get(`/cvss/score?vector=${vector}`)).toEqual({
    vector,
    base_score: 10,
    temporal_score: 9.1,
    environmental_score: 9.1,
    score: 9.1,
    severity: 'critical',
  });
  await expectRefusal(anyone.send('GET', '/cvss/score'), 400, /vector is required/);
  await expectRefusal(
    anyone.send('GET', '/cvss/score?vector=CVSS:3.1/AV:N'),
    400,
    /^vector is not .* lacks AC/,
  );
});

test('a finding needs only a title, and can be read, changed and deleted', async () => {
  const finding = await create();
  expect(finding).toMatchObject({
    severity: 'info',
    status: 'open',
    locations: [],
    tags: '',
    cvss_score: null,
    created_by: 'olive',
  });
  const path = `/findings/${finding.id}`;
  expect(await owner.get(path)).toEqual(finding);
  expect(await owner.patch(path, {})).toEqual(finding);
  const changed = await owner.patch(path, { status: 'Fixed', impact: ' # Loss\n' });
  expect(changed).toEqual({
    ...finding,
    status: 'fixed',
    impact: ' # Loss\n',
    updated_at: changed.updated_at,
  });
  expect(changed.updated_at).not.toBe(finding.updated_at);
  expect((await owner.send('DELETE', path)).status).toBe(204);
  await expectRefusal(owner.send('GET', path), 404, /not found/);
});

test('refs are never reused or changed, whatever is deleted, renamed or raced', async () => {
  const { path } = await newPentest(owner, { code: 'REF' });
  const add = () => owner.post(`${path}/findings`, { title: 'A' });
  const raced = await Promise.all([add(), add(), add(), add()]);
  expect(raced.map(({ ref }) => ref).sort()).toEqual(['REF-001', 'REF-002', 'REF-003', 'REF-004']);
  await owner.delete(`/findings/${(await add()).id}`);
  expect((await add()).ref).toBe('REF-006');
  await owner.patch(path, { code: 'NEW' });
  expect((await add()).ref).toBe('NEW-007');
  expect((await owner.get(`/findings/${raced[0].id}`)).ref).toBe(raced[0].ref);
});

test.each([
  [{ cvss_vector: CRITICAL }, {}, 'critical', 9.8],
  [{ cvss_vector: CRITICAL }, { cvss_vector: MEDIUM }, 'medium', 5.3],
  [{ cvss_vector: CRITICAL }, { cvss_vector: MEDIUM, severity: 'high' }, 'high', 5.3],
  [{ cvss_vector: CRITICAL }, { cvss_vector: null }, 'critical', null],
  [{ cvss_vector: MEDIUM.replace('C:L/I', 'C:N/I') }, {}, 'info', 0],
  [{ severity: 'high' }, { title: 'Other' }, 'high', null],
  [{ severity: 'high' }, { cvss_vector: MEDIUM }, 'medium', 5.3],
  [{ cvss_vector: CRITICAL, severity: 'LOW' }, { title: 'Other' }, 'low', 9.8],
  [{ cvss_vector: CRITICAL, severity: 'low' }, { cvss_vector: MEDIUM }, 'low', 5.3],
  [{ cvss_vector: CRITICAL, severity: 'low' }, { severity: null }, 'critical', 9.8],
])('created with %j and changed by %j, it is %s at %s', async (fields, changes, severity, cvss_score) => {
  const { id } = await create(fields);
  expect(await owner.patch(`/findings/${id}`, changes)).toMatchObject({ severity, cvss_score });
});

test.each([
  [
    'tags',
    ' Asset: WWW.Example.com. , check:WSTG-INPV-05,,asset:www.example.com',
    'asset:www.example.com,check:WSTG-INPV-05',
  ],
  ['tags', ['asset:2001:DB8:0::1', 'asset:Front Desk', 'PCI'], 'asset:2001:db8::1,asset:Front Desk,PCI'],
  ['tags', null, ''],
  ['affected_asset', 'HTTPS://Example.com:443/A', 'https://example.com/A'],
  ['affected_asset', 'API.example.com/V2/', 'api.example.com/V2'],
  ['affected_asset', 'Guest Wi-Fi', 'Guest Wi-Fi'],
  ['affected_asset', '', null],
  ['locations', 'https://a.test/?x=1,2\r\n\r\n 192.0.2.1:80', ['https://a.test/?x=1,2', '192.0.2.1:80']],
  ['locations', ['a', 'NULL', '{"b"}', 'a'], ['a', 'NULL', '{"b"}']],
  ['locations', null, []],
  ['references', ['https://a.test', 'CVE-2030-1'], 'https://a.test\nCVE-2030-1'],
  ['references', '- one\n- two', '- one\n- two'],
  ['cwe', 79, 'CWE-79'],
  ['cwe', ['cwe-79', '80'], 'CWE-79, CWE-80'],
  ['cwe', '79,cwe 80', 'CWE-79, CWE-80'],
  ['cwe', 'NVD-CWE-Other', 'NVD-CWE-Other'],
  ['cwe', null, null],
  ['cvss_vector', ` ${CRITICAL.toLowerCase()}`, CRITICAL],
  ['cvss_vector', '', null],
])('%s given as %j is %j', async (field, given, stored) => {
  expect((await create({ [field]: given }))[field]).toEqual(stored);
});

test.each([
  [{ title: undefined }, /title is required/],
  [{ title: 'x'.repeat(1001) }, /title must have at most 1000/],
  [{ severity: 'urgent' }, /severity must be one of info, low/],
  [{ cvss_vector: 'CVSS:3.1/AV:Q' }, /cvss_vector is not .* AV must be one of N, A, L, P/],
  [{ cvss_vector: 'CVSS:3.1/\0\ud800' }, /cvss_vector is not/],
  [{ cvss_score: 9 }, /unknown field "cvss_score"/],
  [{ description: 'a\0' }, /description must not contain NUL/],
  [{ references: ['\ud800'] }, /references must not contain/],
  [{ locations: ['a', '\0'] }, /locations\[1\] must not contain NUL/],
  [{ tags: [1] }, /tags must be text or a list of text/],
  [{ tags: Array.from({ length: 201 }, (_, at) => `t${at}`) }, /tags must have at most 200/],
  [{ cwe: { toString: 1 } }, /cwe must be text/],
])('bad input %# is refused', (fields, cause) =>
  expectRefusal(owner.send('POST', findings, { title: 'A', ...fields }), 400, cause),
);

test('of two writers with the same ETag, one gets 412', async () => {
  const created = await owner.send('POST', findings, { title: 'Shared' });
  const path = `/findings/${created.body.id}`;
  const stale = { 'If-Match': created.headers.get('ETag') };
  expect((await owner.send('GET', path)).headers.get('ETag')).toBe(stale['If-Match']);

  const replies = await Promise.all(['A', 'B'].map((title) => owner.send('PATCH', path, { title }, stale)));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 412]);
  const winner = replies.find(({ status }) => status === 200);
  await expectRefusal(owner.send('DELETE', path, undefined, stale), 412, /has changed/);
  expect(await owner.get(path)).toEqual(winner.body);

  await owner.patch(path, { title: 'C' }, { 'If-Match': `"other", W/${winner.headers.get('ETag')}` });
  expect((await owner.patch(path, { title: 'D' }, { 'If-Match': '*' })).title).toBe('D');
});

describe('lists', () => {
  let pentest: Awaited<ReturnType<typeof newPentest>>;
  let asset: { id: number };
  const titles = async (path, client = owner) =>
    (await client.get(path)).items.map(({ title }) => title).join('');

  beforeAll(async () => {
    pentest = await newPentest(owner, { code: 'LIST' });
    await owner.post(`${pentest.path}/assets`, { kind: 'mobile', value: 'com.Example.App' });
    asset = await owner.post(`${pentest.path}/assets`, { kind: 'domain', value: 'shop.example.com' });
    await owner.post(`/assets/${asset.id}/aliases`, { value: 'store.example.com' });
    for (const finding of [
      { title: 'A', severity: 'low', affected_asset: 'shop.example.com', tags: 'pci-dss', assignee: 'Sam' },
      { title: 'B', cvss_vector: CRITICAL, tags: 'asset:store.example.com,PCI', description: '100% open' },
      {
        title: 'C',
        severity: 'critical',
        status: 'draft',
        locations: ['https://Shop.example.com:8443/a', '[2001:db8::1]:443'],
      },
      {
        title: 'D',
        severity: 'low',
        tags: 'asset:com.Example.App',
        locations: ['192.0.2.10:80/tcp', '2001:db8::1:443'],
      },
    ]) {
      await owner.post(`${pentest.path}/findings`, finding);
    }
  });

  test.each([
    ['', 'BCAD'],
    ['sort=-ref', 'DCBA'],
    ['page=2&page_size=3', 'D'],
    ['severity=LOW,high', 'AD'],
    ['severity=critical&status=open', 'B'],
    ['q=%25', 'B'],
    ['q=list-003', 'C'],
    ['q=2.10:80', 'D'],
    ['asset=SHOP.example.com.', 'BCA'],
    ['asset=store.example.com', 'BCA'],
    ['asset=example.com', ''],
    ['asset=2001:db8:0::1', 'C'],
    ['asset=192.0.2.1,2001:db8::1:443', 'D'],
    ['asset=192.0.2.10', 'D'],
    ['asset=com.Example.App', 'D'],
    ['tag=pci', 'B'],
    ['tag=asset:Store.example.com.,pci-dss', 'BA'],
    ['assignee=sam&ref=LIST-001', 'A'],
  ])('?%s gives %s', async (query, expected) => {
    expect(await titles(`${pentest.path}/findings?${query}`)).toBe(expected);
    expect(await titles(`/findings?pentest_id=${pentest.id}&${query}`)).toBe(expected);
  });

  test("an asset's id finds its own engagement's findings", async () => {
    await create({ affected_asset: 'shop.example.com' });
    expect(await titles(`/findings?asset_id=${asset.id}`)).toBe('BCA');
    expect((await owner.get('/findings?asset=shop.example.com')).total).toBe(4);
  });

  test("a mobile app's tag keeps its capitals", async () => {
    expect((await owner.get(`${pentest.path}/findings?ref=LIST-004`)).items[0].tags).toBe(
      'asset:com.Example.App',
    );
  });

  test("the organization's list shows an agent its one engagement", async () => {
    expect(await titles('/findings', await keyClient(server, owner, { pentest_id: pentest.id }))).toBe(
      'BCAD',
    );
  });
});
