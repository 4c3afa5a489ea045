import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../support/server.ts';
import { type apiClient, expectRefusal, newPentest, setUpOwner } from '../support/tracker.ts';

const server = useServer();
let owner: ReturnType<typeof apiClient>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

test('only a name is needed, and racing creations get distinct codes', async () => {
  const created = await Promise.all(
    [1, 2, 3].map(() => owner.post('/pentests', { name: '2027 Zürich bank' })),
  );
  expect(created.map(({ code }) => code).sort()).toEqual(['ZURICH', 'ZURICH-2', 'ZURICH-3']);
  expect(created[0]).toMatchObject({
    status: 'planning',
    time_zone: 'UTC',
    scan_windows: [],
    excluded_ports: [],
    ends_on: null,
  });
  expect(created[0].created_at).toMatch(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/);
});

test('every field comes back as sent, and a change touches only what it names', async () => {
  const fields = {
    name: 'Initech <b>',
    code: 'Ini-1',
    client: "O'Initech",
    description: 'Line one\nline two',
    status: 'active',
    starts_on: '2027-02-01',
    ends_on: '2027-02-28',
    time_zone: 'Asia/Tokyo',
    scan_windows: [{ days: ['mon', 'sat'], from: '22:00', to: '04:00' }],
    scans_paused: true,
    excluded_ports: [9100, 502],
  };
  const { path } = await newPentest(owner, fields);
  expect(await owner.get(path)).toMatchObject(fields);
  expect(await owner.patch(path, { status: 'REPORTING', client: null, scan_windows: [] })).toMatchObject({
    ...fields,
    status: 'reporting',
    client: null,
    scan_windows: [],
  });
  await expectRefusal(owner.send('PATCH', path, { ends_on: '2027-01-31' }), 400, /ends_on.*starts_on/);
  await expectRefusal(owner.send('POST', '/pentests', { name: 'again', code: 'Ini-1' }), 409, /Ini-1/);
});

test('the list filters, sorts and pages', async () => {
  for (const name of ['b 100%', 'a 100%', 'c 1000'])
    await newPentest(owner, { name, code: `List-${name[0]}` });
  const names = async (query) => (await owner.get(`/pentests?${query}`)).items.map(({ name }) => name);
  expect(await names('q=100%25&sort=name')).toEqual(['a 100%', 'b 100%']);
  expect(await names('q=list-&sort=-name&page=2&page_size=2&status=')).toEqual(['a 100%']);
  expect(await names('code=List-c')).toEqual(['c 1000']);
  expect(await names('code=list-c')).toEqual([]);
  expect(await owner.get('/pentests?q=list-&page=9&page_size=9999')).toEqual({
    items: [],
    total: 3,
    page: 9,
    page_size: 500,
  });
});

test('an archived engagement takes only a new status, or deletion', async () => {
  const { path } = await newPentest(owner);
  await expectRefusal(owner.send('DELETE', path), 409, /Archive/);
  await owner.patch(path, { status: 'archived' });
  await expectRefusal(owner.send('PATCH', path, { name: 'new' }), 409, /archived/);
  await expectRefusal(owner.send('POST', `${path}/ingest`, '<nmaprun/>'), 409, /archived/);
  await owner.delete(path);
  await expectRefusal(owner.send('GET', path), 404, /not found/);
});

const json = { 'Content-Type': 'application/json' };
test.each([
  [{}, 400, /name is required/],
  [{ name: 'x', colour: 'red' }, 400, /unknown field "colour".*accepted: name, code/],
  [{ name: 7 }, 400, /name must be text/],
  [{ name: 'a\0b' }, 400, /name.*control/],
  [{ name: 'x', description: '\ud800' }, 400, /description.*surrogate/],
  [{ name: 'x', status: 'done' }, 400, /status must be one of planning, active.*not "done"/],
  [{ name: 'x', code: '007' }, 400, /code.*all digits/],
  [{ name: 'x', starts_on: '2027-02-29' }, 400, /starts_on must be a date/],
  [{ name: 'x', time_zone: 'Mars/Base' }, 400, /time_zone/],
  [
    { name: 'x', scan_windows: [{ days: ['mon'], from: '9am', to: '17:00' }] },
    400,
    /scan_windows\[0\]\.from/,
  ],
  ['{"name": "x"', 400, /not valid JSON/],
  ['[]', 400, /JSON object/],
  [{ name: 'x', description: 'y'.repeat(1_100_000) }, 413, /1048576 bytes/],
])('bad body %# is refused and stores nothing', async (body, status, cause) => {
  const { total } = await owner.get('/pentests');
  await expectRefusal(owner.send('POST', '/pentests', body, json), status, cause);
  expect((await owner.get('/pentests')).total).toBe(total);
});

test.each([
  ['GET', '/pentests?page=0', 400, /page must be at least 1/],
  ['GET', '/pentests?page_size=many', 400, /page_size must be/],
  ['GET', '/pentests?sort=password', 400, /sort must be one of/],
  ['GET', '/pentests?stauts=active', 400, /unknown parameter "stauts"/],
  ['GET', '/pentests?q=%00', 400, /q.*NUL/],
  ['GET', '/pentests/99999999999999999999', 404, /not found/],
  ['GET', '/pentests/abc', 404, /not found/],
  ['GET', '/nothing/here', 404, /no such endpoint/],
  ['PUT', '/pentests', 405, /GET, POST/],
])('%s %s gets %i', (method, path, status, cause) => expectRefusal(owner.send(method, path), status, cause));

test('JSON under another media type is 415', () =>
  expectRefusal(
    owner.send('POST', '/pentests', '{"name":"x"}', { 'Content-Type': 'text/plain' }),
    415,
    /application\/json/,
  ));
