import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../support/server.ts';
import { expectRefusal, keyClient, newPentest, setUpOwner } from '../support/tracker.ts';

const server = useServer();
let owner: Awaited<ReturnType<typeof setUpOwner>>;
let acme: Awaited<ReturnType<typeof newPentest>>;

const REPORT = `<?xml version="1.0"?><nmaprun scanner="nmap" start="1700000000"><host><status state="up" reason="syn-ack"/>
<address addr="192.0.2.1" addrtype="ipv4"/>
<hostnames><hostname name="www.example.com" type="user"/><hostname name="cdn.example.com" type="user"/></hostnames>
<ports><port protocol="tcp" portid="443"><state state="open"/></port></ports>
</host><runstats><finished time="1700000001"/></runstats></nmaprun>`;

/** Creates a thing, and returns it as a node. */
const create = async (type, path, body) => `${type}:${(await owner.post(path, body)).id}`;
const asset = (pentest, kind, value) => create('asset', `${pentest.path}/assets`, { kind, value });
const finding = (pentest, title, fields = {}) =>
  create('finding', `${pentest.path}/findings`, { title, ...fields });
const idOf = (node) => Number(node.split(':')[1]);
const link = (from, to, kind = 'leads to') => owner.post('/edges', { from, to, kind });
const neighbors = (node, more = '', client = owner) => client.get(`/graph/neighbors?node=${node}&${more}`);
const paths = (from, to, more = '', client = owner) =>
  client.get(`/graph/paths?from=${from}&to=${to}&${more}`);
const labelsOf = ({ nodes }) => nodes.map(({ label }) => label).join(' ');

function sentences({ nodes, edges }) {
  const names = new Map(
    nodes.map(({ id, type, label }) => [id, type === 'observation' ? `(${label})` : label]),
  );
  return edges.map(({ from, kind, to }) => `${names.get(from)} ${kind} ${names.get(to)}`).sort();
}

async function findings(pentest, titles) {
  const nodes = [];
  for (const title of titles) nodes.push(await finding(pentest, title));
  return nodes;
}

/** One of everything that implies a link. Returns the node of www.example.com. */
async function fill(pentest) {
  const www = await asset(pentest, 'domain', 'www.example.com');
  const mail = await asset(pentest, 'domain', 'mail.example.com');
  const api = await asset(pentest, 'api', 'https://api.example.com/');
  await asset(pentest, 'ip', '2001:db8::1');
  await owner.post(`${pentest.path}/ingest`, REPORT);
  await owner.post(`${pentest.path}/ip-ranges`, { cidr: '192.0.2.0/24' });
  await owner.post(`/assets/${idOf(mail)}/aliases`, { value: 'mx.example.com' });
  await owner.post(`/assets/${idOf(api)}/api-endpoints`, { method: 'GET', path: '/users' });
  const observe = (node, kind, value) =>
    owner.post(`${pentest.path}/observations`, { asset_id: idOf(node), kind, value });
  await observe(mail, 'ip', '2001:db8::1');
  await observe(mail, 'dns_record', 'mail in a 192.0.2.1');
  await observe(www, 'note', '2001:db8::1');
  await finding(pentest, 'Relay', {
    affected_asset: 'mail.example.com',
    tags: 'check:X, asset:mx.example.com',
  });
  await finding(pentest, 'IDOR', {
    tags: 'web, asset:www.example.com',
    locations: ['https://api.example.com/users?id=1'],
  });
  await finding(pentest, 'TLS', {
    locations: ['192.0.2.1:443', '[2001:db8::1]:443', 'https://WWW.example.com/a'],
  });
  await finding(pentest, 'QUIC', { locations: ['192.0.2.1:443/udp'] });
  return www;
}

beforeAll(async () => {
  owner = await setUpOwner(server);
  acme = await newPentest(owner);
});

test('the data implies links, the same from either end, and within one engagement', async () => {
  await fill(await newPentest(owner));
  const graph = await neighbors(await fill(await newPentest(owner)), 'depth=10');
  expect(graph.truncated).toBe(false);
  expect(sentences(graph)).toEqual([
    '(2001:db8::1) observed_on mail.example.com',
    '(2001:db8::1) observed_on www.example.com',
    '(cdn.example.com) has_port cdn.example.com:443/tcp',
    '(cdn.example.com) observed_on 192.0.2.1',
    '(mail in a 192.0.2.1) observed_on mail.example.com',
    '(www.example.com) observed_on 192.0.2.1',
    '192.0.2.1 has_port 192.0.2.1:443/tcp',
    '192.0.2.1 in_range 192.0.2.0/24',
    'IDOR affects https://api.example.com/',
    'IDOR affects www.example.com',
    'QUIC affects 192.0.2.1',
    'Relay affects mail.example.com',
    'TLS affects 192.0.2.1',
    'TLS affects 192.0.2.1:443/tcp',
    'TLS affects 2001:db8::1',
    'TLS affects www.example.com',
    'TLS affects www.example.com:443/tcp',
    'https://api.example.com/ has_endpoint GET /users',
    'mail.example.com resolves_to 192.0.2.1',
    'mail.example.com resolves_to 2001:db8::1',
    'www.example.com has_port www.example.com:443/tcp',
    'www.example.com resolves_to 192.0.2.1',
  ]);
  for (const { id } of graph.nodes) {
    const edges = graph.edges.filter(({ from, to }) => from === id || to === id);
    expect(sentences(await neighbors(id))).toEqual(sentences({ ...graph, edges }));
  }
});

test('an edge is made once, seen from both ends, and deleted', async () => {
  const [from, to] = await findings(acme, 'ab');
  const edge = await owner.post('/edges', {
    from: ` ${from.toUpperCase()}`,
    to,
    kind: 'Enables',
    note: 'step 1',
  });
  expect(edge).toEqual({ id: expect.any(Number), from, to, kind: 'Enables', note: 'step 1', implied: false });
  await expectRefusal(owner.send('POST', '/edges', { from, to, kind: 'Enables' }), 409, /already exists/);
  expect((await neighbors(to)).edges).toEqual([edge]);
  await owner.delete(`/edges/${edge.id}`);
  expect(await neighbors(from)).toMatchObject({
    nodes: [
      { id: from, type: 'finding', resource_id: idOf(from), pentest_id: acme.id, label: 'a', depth: 0 },
    ],
    edges: [],
  });
});

test.each([
  [{ to: 'host:1' }, 400, /to must be <type>:<id>.*ip_range/],
  [{ to: `asset:${'9'.repeat(30)}` }, 400, /to must be/],
  [{ to: 'port:999999' }, 404, /Port 999999/],
  [{ kind: 'a\0' }, 400, /kind must not/],
  [{}, 400, /different nodes/],
])('%j is refused', async (fields, status, cause) => {
  const node = await finding(acme, 'a');
  await expectRefusal(
    owner.send('POST', '/edges', { from: node, to: node, kind: 'x', ...fields }),
    status,
    cause,
  );
});

test('edges go with either end, of every type', async () => {
  const pentest = await newPentest(owner);
  const anchor = await finding(acme, 'anchor');
  const { nodes } = await neighbors(await fill(pentest), 'depth=10');
  const ends = [...new Map(nodes.map(({ type, id }) => [type, id])).values()];
  expect(ends).toHaveLength(6);
  const edges = [];
  for (const end of ends) edges.push(await link(anchor, end), await link(end, anchor));

  const api = nodes.find(({ kind }) => kind === 'api');
  await owner.delete(`/assets/${api.resource_id}`);
  const kept = (await neighbors(anchor)).edges;
  expect(kept.map(({ to }) => to).join()).not.toMatch('api_endpoint');
  for (const { id } of edges.filter((edge) => !kept.some((other) => other.id === edge.id)))
    await expectRefusal(owner.send('DELETE', `/edges/${id}`), 404, /Edge/);

  await owner.patch(pentest.path, { status: 'archived' });
  await expectRefusal(
    owner.send('DELETE', `/edges/${kept.find(({ from }) => from === anchor).id}`),
    409,
    /archived/,
  );
  await owner.delete(pentest.path);
  for (const { id } of kept) await expectRefusal(owner.send('DELETE', `/edges/${id}`), 404, /Edge/);
});

test('an edge between engagements does not exist for a key of one of them', async () => {
  const [a, b] = await findings(acme, 'ab');
  const other = await finding(await newPentest(owner), 'other');
  const edges = [await link(a, other), await link(other, b)];
  const agent = await keyClient(server, owner, { pentest_id: acme.id });
  for (const node of [a, b])
    expect(await neighbors(node, 'depth=3&limit=1', agent)).toMatchObject({ edges: [], truncated: false });
  expect(await paths(a, b, '', agent)).toEqual({ paths: [], truncated: false });
  for (const { id } of edges)
    await expectRefusal(agent.send('DELETE', `/edges/${id}`), 404, new RegExp(`^Edge ${id} was not found$`));
  expect((await paths(a, b)).paths.map(labelsOf)).toEqual(['a other b']);
});

test('walks are shortest first, pass no node twice, and say when they were cut', async () => {
  const [a, b, c, d, e, lone] = await findings(acme, 'abcdef');
  for (const [from, to] of [
    [a, b],
    [b, c],
    [c, d],
    [d, e],
    [e, b],
  ])
    await link(from, to);
  await link(a, e, 'shortcut');

  const all = await paths(a, e);
  expect([all.paths.map(labelsOf), all.truncated]).toEqual([['a e', 'a b e', 'a b c d e'], false]);
  expect(all.paths[1]).toMatchObject({
    length: 2,
    edges: [
      { from: a, to: b },
      { from: e, to: b },
    ],
  });
  expect((await paths(a, e, 'max_depth=4')).paths).toHaveLength(3);
  expect((await paths(a, e, 'max_depth=3&kind=leads to')).paths.map(labelsOf)).toEqual(['a b e']);
  expect(await paths(a, e, 'limit=2')).toEqual({ paths: all.paths.slice(0, 2), truncated: true });
  expect((await paths(a, a)).paths.map(labelsOf)).toEqual(['a']);
  expect(await paths(a, lone)).toEqual({ paths: [], truncated: false });

  expect((await neighbors(a, 'depth=2')).nodes.map(({ depth }) => depth)).toEqual([0, 1, 1, 2, 2]);
  const cut = await neighbors(a, 'depth=2&limit=2');
  expect([sentences(cut), cut.truncated]).toEqual([['a leads to b'], true]);
});

test('a path is found through a range too large to walk', async () => {
  const pentest = await newPentest(owner);
  const values = Array.from({ length: 5100 }, (_, n) => `10.0.${n >> 8}.${n & 255}`);
  for (let at = 0; at < values.length; at += 1000)
    await owner.post(`${pentest.path}/assets/scope/bulk`, {
      values: values.slice(at, at + 1000),
      scope: 'in_scope',
    });
  const range = await create('ip_range', `${pentest.path}/ip-ranges`, { cidr: '10.0.0.0/8' });
  const reply = await paths(await asset(pentest, 'ip', '10.9.0.1'), await asset(pentest, 'ip', '10.9.0.2'));
  expect([reply.paths.map(labelsOf), reply.truncated]).toEqual([['10.9.0.1 10.0.0.0/8 10.9.0.2'], true]);
  const { nodes, edges, truncated } = await neighbors(range, 'depth=3');
  expect([nodes.length, edges.length, truncated]).toEqual([500, 499, true]);
});
