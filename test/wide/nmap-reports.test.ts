import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { beforeAll, expect, test } from 'vitest';
import { sharedData, useServer } from '../support/server.ts';
import { allItems, type apiClient, expectRefusal, newPentest, setUpOwner } from '../support/tracker.ts';

const server = useServer();
let owner: ReturnType<typeof apiClient>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

const expectations = Object.entries(
  JSON.parse(readFileSync(sharedData('scanners', 'expected.json'), 'utf8')),
);

test.each(expectations.filter(([name]) => name.startsWith('nmap/')))('%s', async (name, expected) => {
  const { path } = await newPentest(owner);
  const report = readFileSync(sharedData('scanners', name));
  if (expected.refuse) return expectRefusal(owner.send('POST', `${path}/ingest`, report), 400, /-oX/);

  const result = await owner.post(`${path}/ingest`, report);
  const open = (await allItems(owner, `${path}/ports?state=open`)).filter(({ host }) => isIP(host));
  expect(open.map(({ host, port, protocol }) => [host, port, protocol]).sort()).toEqual(
    expected.open.toSorted(),
  );
  expect(result.hosts).toBe(expected.hosts_up);
  if (expected.truncated) expect(result.warnings).not.toEqual([]);
  expect(Object.values((await owner.post(`${path}/ingest`, report)).created).filter(Boolean)).toEqual([]);
});
