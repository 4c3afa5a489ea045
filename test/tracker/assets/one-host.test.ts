import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { useServer } from '../../support/server.ts';
import { type apiClient, newPentest, setUpOwner } from '../../support/tracker.ts';

const server = useServer();
let owner: ReturnType<typeof apiClient>;
let pentest: Awaited<ReturnType<typeof newPentest>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});
beforeEach(async () => {
  pentest = await newPentest(owner);
});

const ingest = (report: string) => owner.post(`${pentest.path}/ingest`, report);

function scan(
  address: string,
  ports: number[],
  names: string[] = [],
  { type = 'user', state = 'open' } = {},
) {
  const extra = `<hostnames>${names.map((name) => `<hostname name="${name}" type="${type}"/>`).join('')}</hostnames>`;
  return ingest(nmapReport(nmapHost({ address, ports: ports.map((port) => nmapPort(port, state)), extra })));
}

/** A report that gives no address. */
const scanByName = (host: string, port: number) =>
  ingest(JSON.stringify({ host, port, protocol: 'tcp', tls: false, timestamp: '2024-01-01T00:00:00Z' }));

const assetOf = async (value: string) => (await owner.get(`${pentest.path}/assets?value=${value}`)).items[0];
const observe = (asset: string, kind: string, value: string, data = {}) =>
  owner.post(`${pentest.path}/observations`, { asset, kind, value, data });
const alias = async (asset: string, value: string) =>
  owner.post(`/assets/${(await assetOf(asset)).id}/aliases`, { value });
const mark = (value: string, scope = 'in_scope') =>
  owner.post(`${pentest.path}/assets/scope`, { value, scope });
const openPorts = async () => (await owner.get(`${pentest.path}/summary`)).counts.ports;

async function listed(path: string): Promise<string[]> {
  const { items, total } = await owner.get(pentest.path + path);
  expect(total).toBe(items.length);
  return items.map(({ host, port }) => `${host}:${port}`);
}
const portsOf = (value: string) => listed(`/assets/ports?value=${value}`);

describe('ports', () => {
  test('a name and its address list each service once, their own row first', async () => {
    await scan('192.0.2.1', [443], ['www.example.com']);
    await scan('192.0.2.1', [22]);
    await scanByName('www.example.com', 8443);
    expect(await portsOf('www.example.com')).toEqual([
      '192.0.2.1:22',
      'www.example.com:443',
      'www.example.com:8443',
    ]);
    expect(await portsOf('192.0.2.1')).toEqual(['192.0.2.1:22', '192.0.2.1:443', 'www.example.com:8443']);
    expect(await portsOf('https://www.example.com/&port=22')).toEqual(['192.0.2.1:22']);
    expect(await listed('/ports?host=192.0.2.1')).toEqual(['192.0.2.1:22', '192.0.2.1:443']);
    expect(await openPorts()).toBe(3);
  });

  test('two names on one address do not lead to each other', async () => {
    await scan('192.0.2.1', [443], ['a.example.com', 'b.example.com']);
    await scanByName('b.example.com', 8443);
    expect(await portsOf('a.example.com')).toEqual(['a.example.com:443']);
    await scanByName('a.example.com', 8443);
    expect(await portsOf('192.0.2.1')).toEqual(['192.0.2.1:443', 'a.example.com:8443']);
    expect(await portsOf('*.example.com')).toHaveLength(4);
  });

  test("a name keeps the services of all its addresses, and they do not get each other's", async () => {
    await scan('192.0.2.1', [443], ['www.example.com']);
    await scan('2001:db8::1', [443, 8080], ['www.example.com']);
    await scan('192.0.2.1', [22]);
    await scan('2001:db8::1', [22]);
    expect(await portsOf('www.example.com')).toEqual([
      '192.0.2.1:22',
      '2001:db8::1:22',
      'www.example.com:443',
      'www.example.com:8080',
    ]);
    expect(await portsOf('192.0.2.1')).toEqual(['192.0.2.1:22', '192.0.2.1:443']);
    expect(await openPorts()).toBe(5);
  });

  test('a reverse-DNS name does not pair, and neither does another engagement', async () => {
    await scan('192.0.2.1', [22], ['www.example.com']);
    pentest = await newPentest(owner);
    await scan('192.0.2.1', [22, 443], ['www.example.com'], { type: 'PTR' });
    await scanByName('www.example.com', 443);
    expect(await portsOf('www.example.com')).toEqual(['www.example.com:443']);
    expect(await openPorts()).toBe(3);
  });

  test.each([
    ['www.example.com', 'ip', '192.0.2.1', {}],
    ['www.example.com', 'dns_record', '192.0.2.1', {}],
    ['192.0.2.1', 'dns_record', 'WWW.example.com.', { type: 'a' }],
  ])('a person pairs them on %s with the %s %s', async (asset, kind, value, data) => {
    await scan('192.0.2.1', [22, 443]);
    await scanByName('www.example.com', 443);
    await scanByName('www.example.com', 8443);
    const { id } = await observe(asset, kind, value, data);
    expect(await portsOf('www.example.com')).toContain('192.0.2.1:22');
    expect(await portsOf('192.0.2.1')).toContain('www.example.com:8443');
    expect(await openPorts()).toBe(3);
    await owner.delete(`/observations/${id}`);
    expect(await openPorts()).toBe(4);
  });

  test("a name's open port counts while it is closed on the address", async () => {
    await scan('192.0.2.1', [443], [], { state: 'closed' });
    await scanByName('www.example.com', 443);
    await observe('www.example.com', 'ip', '192.0.2.1');
    expect(await openPorts()).toBe(1);
  });

  test("an alias's port counts once with its asset's, whichever of them is the address", async () => {
    await scan('192.0.2.1', [443], ['a.example.com']);
    await alias('192.0.2.1', 'a.example.com');
    expect(await portsOf('192.0.2.1')).toEqual(['192.0.2.1:443']);
    await mark('b.example.com');
    await alias('b.example.com', '192.0.2.2');
    await scan('192.0.2.2', [443], ['b.example.com']);
    await observe('b.example.com', 'ip', '192.0.2.2');
    expect(await portsOf('b.example.com')).toEqual(['b.example.com:443']);
    expect(await openPorts()).toBe(2);
  });

  test('a wildcard among the aliases adds the names below it', async () => {
    await scan('192.0.2.1', [443], ['example.com', 'www.example.com']);
    await scan('192.0.2.1', [22]);
    await mark('example.com');
    await alias('example.com', '*.example.com');
    expect(await portsOf('example.com')).toEqual(['192.0.2.1:22', 'example.com:443', 'www.example.com:443']);
  });
});

describe('the appendix', () => {
  /** The rows of its two tables. */
  async function appendix(): Promise<{ hosts: string[][]; ports: string[] }> {
    const html = (await owner.send('GET', `${pentest.path}/report.html`)).bytes.toString();
    const section = /<section id="appendix".*?<\/section>/s.exec(html)?.[0] ?? '';
    const [hosts = [], ports = []] = [...section.matchAll(/<tbody>(.*?)<\/tbody>/gs)].map(([, body]) =>
      [...body.matchAll(/<tr>(.*?)<\/tr>/gs)].map(([, row]) =>
        [...row.matchAll(/<td[^>]*>(.*?)<\/td>/gs)].map(([, cell]) => cell.replace(/<[^>]+>/g, '')),
      ),
    );
    return { hosts, ports: ports.map(([host, port]) => `${host} ${port}`) };
  }

  test('an address stands once, with its aliases, its names in scope and all their ports', async () => {
    await scan('192.0.2.10', [443], ['a.example.com', 'b.example.com', 'no.example.com', 'example.net']);
    await scan('192.0.2.9', []);
    await scan('198.51.100.1', [22]);
    await scanByName('b.example.com', 80);
    await scanByName('no.example.com', 81);
    await scanByName('example.net', 82);
    expect(await appendix()).toEqual({ hosts: [], ports: [] });

    await owner.post(`${pentest.path}/ip-ranges`, { cidr: '192.0.2.0/24', scope: 'in_scope' });
    await mark('*.example.com');
    await mark('no.example.com', 'out_of_scope');
    await mark('*.example.org', 'out_of_scope');
    for (const value of ['gateway', 'www.example.org', '203.0.113.1']) await alias('192.0.2.10', value);
    expect(await appendix()).toEqual({
      hosts: [
        ['192.0.2.9', '', 'None found'],
        ['192.0.2.10', 'a.example.com, b.example.com, gateway', '80/tcp, 443/tcp'],
      ],
      ports: ['192.0.2.10 80/tcp', '192.0.2.10 443/tcp'],
    });
  });

  test('names on an undecided address share a row that tells nothing of the address', async () => {
    await mark('*.example.com');
    await scan('192.0.2.1', [443], ['b.example.com', 'a.example.com', 'example.net']);
    await scan('192.0.2.1', [8443], ['b.example.com']);
    await scan('192.0.2.1', [22]);
    await scanByName('alone.example.com', 80);
    expect(await appendix()).toEqual({
      hosts: [
        ['a.example.com', 'b.example.com', '443/tcp, 8443/tcp'],
        ['alone.example.com', '', '80/tcp'],
      ],
      ports: ['a.example.com 443/tcp', 'a.example.com 8443/tcp', 'alone.example.com 80/tcp'],
    });
  });

  test('nothing that came from an excluded address is printed under its name', async () => {
    await mark('*.example.com');
    await mark('192.0.2.1');
    await mark('192.0.2.2', 'out_of_scope');
    await scan('192.0.2.1', [443], ['both.example.com']);
    await scan('192.0.2.2', [443, 3389], ['both.example.com', 'only.example.com']);
    await scanByName('only.example.com', 80);
    expect((await appendix()).hosts).toEqual([['192.0.2.1', 'both.example.com', '443/tcp']]);
  });

  test("a port from a name's undecided address is not put on its address in scope", async () => {
    await mark('www.example.com');
    await mark('192.0.2.1');
    await scan('192.0.2.1', [443], ['www.example.com']);
    await scan('2001:db8::1', [443], ['www.example.com']);
    expect((await appendix()).ports).toEqual(['192.0.2.1 443/tcp']);
    await scan('2001:db8::1', [8080], ['www.example.com']);
    expect((await appendix()).ports).toEqual(['192.0.2.1 443/tcp', 'www.example.com 8080/tcp']);
  });

  test('a name keeps its aliases, and a record that is no address is passed over', async () => {
    await mark('www.example.com');
    await alias('www.example.com', 'example.net');
    await scanByName('example.net', 80);
    await observe('www.example.com', 'dns_record', '1.2.3.999');
    expect((await appendix()).hosts).toEqual([['www.example.com', 'example.net', '80/tcp']]);
  });
});
