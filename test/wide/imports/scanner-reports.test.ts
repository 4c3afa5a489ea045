import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { beforeAll, expect, test } from 'vitest';
import { sharedData } from '../../support/public-data.ts';
import { useServer } from '../../support/server.ts';
import { allItems, type apiClient, expectRefusal, newPentest, setUpOwner } from '../../support/tracker.ts';

const server = useServer();
let owner: ReturnType<typeof apiClient>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

const expectations = Object.entries(
  JSON.parse(readFileSync(sharedData('scanners', 'expected.json'), 'utf8')),
);

const filesOf = (...tools) => expectations.filter(([name]) => tools.includes(name.split('/')[0]));

/** Imports a file twice, and checks its format and that the second time creates nothing. */
async function importTwice(name) {
  const { path } = await newPentest(owner);
  const [format] = name.split('/');
  const ingest = `${path}/ingest${name.endsWith('.txt') ? `?format=${format}` : ''}`;
  const report = readFileSync(sharedData('scanners', name));
  const result = await owner.post(ingest, report);
  expect(result.format).toBe(format);
  expect(Object.values((await owner.post(ingest, report)).created).filter(Boolean)).toEqual([]);
  return { path, result };
}

const observed = async (path, kind) =>
  (await allItems(owner, `${path}/observations?kind=${kind}`)).map(({ value }) => value).sort();

test.each(filesOf('nmap', 'masscan', 'naabu'))('%s', async (name, expected) => {
  if (expected.refuse) {
    const { path } = await newPentest(owner);
    const report = readFileSync(sharedData('scanners', name));
    await expectRefusal(owner.send('POST', `${path}/ingest`, report), 400, /-oX/);
    const { id } = await owner.post(`${path}/nmap`, report);
    return expect((await owner.get(`/nmap/${id}`)).raw_output).toBe(report.toString());
  }

  const { path, result } = await importTwice(name);
  // nmap's ports are also kept under the name that it was aimed at, and a ping reply is no port.
  const open = (await allItems(owner, `${path}/ports?state=open`)).filter(
    ({ host }) => isIP(host) || !name.startsWith('nmap/'),
  );
  expect(open.map(({ host, port, protocol }) => [host, port, protocol]).sort()).toEqual(
    expected.open.filter(([, , protocol]) => protocol !== 'icmp').sort(),
  );
  expect(result.hosts).toBe(expected.hosts_up);
  if (expected.truncated) expect(result.warnings).not.toEqual([]);
  expect(result.warnings.filter((warning) => warning.includes('skipped'))).toEqual([]);
});

test.each(filesOf('subfinder'))('%s', async (name, { hostnames }) => {
  const { path, result } = await importTwice(name);
  expect(await observed(path, 'subdomain')).toEqual(hostnames);
  expect(result).toMatchObject({ hosts: hostnames.length, created: { assets: 1 }, warnings: [] });
});

test.each(filesOf('httpx'))('%s', async (name, { urls }) => {
  const { path, result } = await importTwice(name);
  expect(await observed(path, 'url')).toEqual(urls);
  expect(result.warnings).toEqual([]);
});
