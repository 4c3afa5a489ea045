import { expect, test } from 'vitest';
import { definedLevel } from '../../../lib/taxii/tlp/markings.ts';
import { idsOf, stix, tools, useExchange } from '../client.ts';
import { definition, foreignRow, LEVELS, marked, ownTlp, TLP1, TLP2 } from './markings.ts';

const { server, admin, anonymous, newCollection, newAccount } = useExchange();
const LAST = 'X-TAXII-Date-Added-Last';
const revised = (object, year, ...refs) => ({
  ...object,
  modified: `${year}-01-01T00:00:00.000Z`,
  object_marking_refs: refs,
});

async function feed(max_tlp = 'green') {
  const { id, path } = await newCollection();
  const reader = await newAccount({ [id]: ['read', 'write'] }, { max_tlp });
  return {
    id,
    path,
    reader,
    seen: async (query = '') => idsOf(await reader.walk(`${path}/objects/?${query}`)),
  };
}

test.each([
  [{ definition_type: 'tlp', definition: { tlp: 'white' } }, 0],
  [{ definition_type: 'TLP', definition: { TLP: 'TLP:AMBER' } }, 2],
  [{ extensions: { 'extension-definition--1': { tlp_2_0: 'amber+strict' } } }, 3],
  [
    {
      definition_type: 'statement',
      definition: { statement: 'custom' },
      x_opencti_definition: 'TLP:AMBER+STRICT',
    },
    3,
  ],
  [{ definition_type: 'tlp', name: 'TLP:RED', definition: { tlp: 'green' } }, 4],
  [{ definition_type: 'TLP', definition: { TLP: 'TLP:TEST' } }, 4],
  [{ definition_type: 'statement', definition: { statement: 'Copyright Red Ltd' } }, -1],
  [{ definition_type: 'PAP', name: 'PAP:RED', definition: { pap: 'red' } }, -1],
])('%j defines level %i', (marking, level) => {
  expect(definedLevel(marking)).toBe(level);
});

test('a hidden object is absent from every way out, and answers as one that does not exist', async () => {
  const { path, reader, seen } = await feed();
  const granular = stix('tool', { granular_markings: [{ marking_ref: TLP2.amber, selectors: ['name'] }] });
  const [open, hidden] = [marked(TLP2.green), [marked(TLP1.green, TLP1.red), granular]];
  await admin.add(path, [open, ...hidden]);
  for (const query of [
    '',
    'match[type]=tool',
    'match[name]=Example',
    'match[version]=all',
    `match[id]=${idsOf([open, ...hidden])}`,
  ])
    expect(await seen(query)).toEqual([open.id]);
  const manifest = await reader.get(`${path}/manifest/?limit=1`);
  expect(manifest.body).toMatchObject({
    more: false,
    objects: [{ id: open.id, date_added: manifest.headers.get(LAST) }],
  });
  for (const { id } of hidden) {
    for (const rest of ['', '?match[version]=all', 'versions/'])
      expect((await reader.get(`${path}/objects/${id}/${rest}`)).status).toBe(404);
    expect((await reader.delete(`${path}/objects/${id}/`)).status).toBe(404);
  }
});

test('a version is given only when it and the latest are both within the level', async () => {
  const { path, reader } = await feed();
  const first = marked(TLP1.green);
  const versions = async () =>
    (await reader.get(`${path}/objects/${first.id}/versions/`)).body.versions?.map((each) =>
      each.slice(0, 4),
    );
  await admin.add(path, [first, revised(first, 2021, TLP1.red)]);
  expect(await versions()).toBeUndefined();
  await admin.add(path, [revised(first, 2022, TLP1.clear)]);
  expect(await versions()).toEqual(['2020', '2022']);
});

test('an undefined marking hides its object until the definition comes, and a poller then gets it', async () => {
  const { id, path, reader, seen } = await feed();
  const [green, red] = [ownTlp('green'), ownTlp('red')];
  const [early, secret, plain] = [marked(green.id), marked(red.id), stix()];
  await admin.add(path, [early, secret, plain]);
  const { body, headers } = await reader.get(`${path}/objects/`);
  expect(idsOf(body.objects)).toEqual([plain.id]);
  await admin.add(path, [green, red]);
  expect(await seen(`match[type]=tool&added_after=${headers.get(LAST)}`)).toEqual([early.id]);

  // Neither deleting a definition nor a milder one opens what it marks; a stricter one closes.
  await admin.delete(`${path}/objects/${red.id}/`);
  const member = await newAccount({ [id]: ['read', 'write'] });
  const again = (marking, tlp) => ({ ...marking, created: '2021-01-01T00:00:00.000Z', definition: { tlp } });
  await member.add(path, [again(red, 'white')]);
  await admin.add(path, [again(green, 'amber')]);
  expect(await seen('match[type]=tool')).toEqual([plain.id]);

  await admin.delete(`${path}/objects/${red.id}/`);
  await admin.add(path, [again(red, 'green')]);
  expect(await seen(`match[type]=tool&added_after=${headers.get(LAST)}`)).toEqual([secret.id]);
});

test("a limited member cannot open another's object by defining its marking", async () => {
  const { path, reader, seen } = await feed();
  const [late, early] = [ownTlp('red'), ownTlp('red')];
  const mild = (marking) => ({ ...marking, definition: { tlp: 'white' } });
  await admin.add(path, [marked(late.id)]);
  expect((await reader.add(path, [mild(late), mild(early)])).body.failures).toMatchObject([{ id: late.id }]);
  const { failures } = (await admin.add(path, [marked(early.id), early])).body;
  expect(failures[0].message).toContain('means TLP:CLEAR here, not TLP:RED');
  expect(await seen('match[type]=tool')).toEqual([]);
});

test('a limited curator changes what it may see, and nothing that is hidden from it', async () => {
  const { id, path } = await feed();
  const curator = await newAccount({ [id]: ['read', 'write', 'curate'] }, { max_tlp: 'green' });
  const [open, secret] = [marked(TLP1.green), marked(TLP1.red)];
  await admin.add(path, [open, secret]);
  const { body } = await curator.add(
    path,
    [open, secret].map((each) => revised(each, 2021, TLP1.green)),
  );
  expect(body).toMatchObject({ successes: [{ id: open.id }], failures: [{ id: secret.id }] });
  expect((await admin.get(`${path}/objects/${secret.id}/`)).body.objects).toEqual([secret]);
});

test('pruning does not bring out the version that a stricter one hides', async () => {
  const { id, path, seen } = await feed();
  const first = marked(TLP1.green);
  await admin.add(path, [stix(), revised(first, 2021, TLP1.red)]);
  await admin.add(path, [first]);
  const added_before = (await admin.get(`${path}/manifest/?match[version]=all`)).headers.get(LAST);
  expect(
    (await admin.send('POST', `/management/collections/${id}/prune`, { added_before })).body.deleted,
  ).toBe(1);
  expect(await seen()).toEqual([]);
});

test('the standard ids cannot be redefined, and may be sent in any spelling', async () => {
  const { path, seen } = await feed();
  const red = { ...ownTlp('red'), id: TLP1.red };
  const { body } = await admin.add(path, [
    { ...ownTlp('white'), id: TLP1.red },
    red,
    { ...red, name: 'TLP:RED' },
    marked(TLP1.red),
  ]);
  expect(body).toMatchObject({
    success_count: 3,
    failures: [{ message: expect.stringContaining('cannot be redefined') }],
  });
  expect(await seen('match[type]=tool')).toEqual([]);
});

test("another program's rows are held to the same levels", async () => {
  const { id, path, seen, reader } = await feed();
  const [own, statement] = [
    ownTlp('red'),
    definition({ definition_type: 'statement', definition: { statement: 'Ours' } }),
  ];
  const ours = marked(TLP1.green);
  await admin.add(path, [ours]);
  const open = [stix(), marked(TLP1.green), marked(statement.id)];
  const hidden = [
    marked(TLP2.red),
    marked(own.id),
    marked(ownTlp('green').id),
    stix('tool', { object_marking_refs: TLP1.red }),
  ];
  const escaped = foreignRow(id, marked(TLP1.red)).replaceAll('marking', '\\u006darking');
  const rows = [...open, ...hidden, revised(ours, 2021, TLP1.red)].map((each) => foreignRow(id, each));
  await server.sql(
    [...rows, escaped, ...[own, statement].map((each) => foreignRow(id, each, '2024-02-01'))].join(''),
  );
  expect((await reader.get(`${path}/objects/${hidden[0].id}/`)).status).toBe(404);
  expect((await seen('match[type]=tool')).sort()).toEqual(idsOf(open).sort());
});

test("a collection's level refuses what is above it, and a public one starts at clear", async () => {
  const { path } = await newCollection({ is_public: true });
  const statement = definition({ definition_type: 'statement', definition: { statement: 'Ours' } });
  const taken = [marked(TLP1.clear, statement.id), statement];
  const { body } = await admin.add(path, [marked(TLP2.green), marked(ownTlp('white').id), ...taken]);
  expect(body.failures.map(({ message }) => message)).toEqual([
    'It is TLP:GREEN, and this collection takes nothing above TLP:CLEAR',
    expect.stringContaining('is not defined here'),
  ]);
  expect(idsOf(await anonymous.walk(`${path}/objects/?`))).toEqual(idsOf(taken));
});

test("match[tlp] goes by an object's strictest marking, and a mistyped filter is refused", async () => {
  const { path } = await newCollection();
  const own = ownTlp('green');
  const byLevel = LEVELS.map((level) => marked(TLP2[level]));
  const [white, both, custom] = [marked(TLP1.clear), marked(TLP1.green, TLP1.red), marked(own.id)];
  await admin.add(path, [...byLevel, white, both, custom, own, stix()]);
  const matching = async (levels) => idsOf(await admin.walk(`${path}/manifest/?match[tlp]=${levels}`));
  expect(await matching('white,green')).toEqual(idsOf([byLevel[0], byLevel[1], white, custom]));
  expect(await matching('amber+strict,red')).toEqual(idsOf([byLevel[3], byLevel[4], both]));
  for (const rest of [
    'objects/?match[TLP]=green',
    'manifest/?match[colour]=green',
    `objects/${both.id}/?Match[tlp]=green`,
  ])
    expect((await admin.get(`${path}/${rest}`)).status, rest).toBe(400);
  expect((await admin.get(`${path}/objects/?colour=green`)).status).toBe(200);
});

test('a poller that cuts the last date to milliseconds gets nothing again, at any level', async () => {
  const { path, reader } = await feed();
  const objects = [...tools(224), marked(TLP1.red)];
  // The second time, the post ends in objects that are already stored.
  for (const post of [objects, [...tools(5), ...objects]]) {
    await admin.add(path, post);
    for (const client of [admin, reader]) {
      const last = (await client.get(`${path}/objects/`)).headers.get(LAST);
      expect(await client.walk(`${path}/objects/?added_after=${last.slice(0, 23)}Z`)).toEqual([]);
    }
  }
});
