import { expect, test } from 'vitest';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { useServer } from '../../support/server.ts';
import { expectRefusal, newPentest, setUpOwner } from '../../support/tracker.ts';

const server = useServer();

test('the branches, page by page, make up the whole map', async () => {
  const owner = await setUpOwner(server);
  const { path } = await newPentest(owner);
  const ranges = ['192.0.2.0/24', '192.0.2.0/25', '192.0.2.4-9', '192.0.2.100-200', '2001:db8::/32'];
  const hosts = ['192.0.2.1', '192.0.2.5', '192.0.2.110', '192.0.2.250', '2001:db8::1', '198.51.100.1'];
  const values = [...ranges, ...hosts, 'a.example', 'b.example'];
  const { items } = await owner.post(`${path}/assets/scope/bulk`, { values, scope: 'in_scope' });
  await owner.post(`${path}/observations`, { asset_id: items[0].id, kind: 'subdomain', value: 'a.example' });
  await owner.post(`${path}/nmap`, nmapReport(nmapHost({ address: '192.0.2.1', ports: [nmapPort(22)] })));

  async function branch(of = undefined, page = 1) {
    const reply = await owner.get(
      `${path}/range-map/branch?page_size=2&page=${page}${of ? `&of=${of}` : ''}`,
    );
    return page * 2 < reply.total ? [...reply.items, ...(await branch(of, page + 1))] : reply.items;
  }
  async function grow(range) {
    const children = await branch(range.cidr);
    const inner = await Promise.all(children.filter(({ cidr }) => cidr).map(grow));
    return { ...range, ranges: inner, addresses: children.filter(({ cidr }) => !cidr) };
  }
  const whole = await owner.get(`${path}/range-map`);
  expect(whole.ranges[0].ranges[0].addresses).toMatchObject([
    { names: [{ value: 'a.example' }], ports: [{ port: 22 }] },
  ]);
  expect(await Promise.all((await branch()).map(grow))).toEqual(whole.ranges);
  expect(await branch('outside')).toEqual(whole.outside);
  expect(await branch('names')).toMatchObject([{ value: 'b.example' }]);
  await expectRefusal(owner.send('GET', `${path}/range-map/branch?of=203.0.113.0/24`), 404, /not declared/);
});
