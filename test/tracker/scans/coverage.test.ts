import { beforeAll, expect, test } from 'vitest';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { useServer } from '../../support/server.ts';
import { type apiClient, expectRefusal, newPentest, setUpOwner } from '../../support/tracker.ts';

const server = useServer();
let owner: ReturnType<typeof apiClient>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

test('the funnel counts in-scope addresses from imports and markings, whole and by range', async () => {
  const { path } = await newPentest(owner);
  for (const cidr of ['192.0.2.0/28', '198.51.100.0/24'])
    await owner.post(`${path}/ip-ranges`, { cidr, scope: 'in_scope' });
  await owner.post(`${path}/assets/scope`, { value: '192.0.2.4', scope: 'out_of_scope' });
  const probed = [nmapPort(22, 'open', '<service name="ssh" method="probed"/>')];
  const report = nmapReport(
    nmapHost({ address: '192.0.2.1', ports: probed }),
    nmapHost({ address: '192.0.2.2', ports: ['<extraports state="closed" count="1000"/>'] }),
    nmapHost({ address: '192.0.2.3' }).replace('<ports></ports>', ''),
    nmapHost({ address: '192.0.2.4', ports: probed }),
    nmapHost({ address: '192.0.2.5', state: 'down' }),
    nmapHost({ address: '203.0.113.1', ports: probed }),
  );
  await owner.post(`${path}/ingest`, report);
  expect(await owner.get(`${path}/scan-coverage`)).toEqual({
    in_scope: 271,
    discovery: 4,
    alive: 3,
    ports: 2,
    services: 1,
  });

  const marked = await owner.post(`${path}/scan-coverage/mark`, {
    targets: ['198.51.100.0/25', '198.51.100.120-130', '192.0.2.1'],
    stage: 'Ports',
  });
  expect(marked).toEqual({ in_scope: 271, discovery: 135, alive: 3, ports: 133, services: 1 });
  expect((await owner.get(`${path}/scan-coverage/by-range`)).items).toMatchObject([
    { cidr: '192.0.2.0/28', in_scope: 15, discovery: 4, alive: 3, ports: 2, services: 1 },
    { cidr: '198.51.100.0/24', in_scope: 256, discovery: 131, alive: 0, ports: 131, services: 0 },
  ]);
  await expectRefusal(
    owner.send('POST', `${path}/scan-coverage/mark`, {
      targets: ['192.0.2.1', 'www.example.com'],
      stage: 'ports',
    }),
    400,
    /targets\[1\]/,
  );
});

test('a web probe is no port scan, and a banner no service scan', async () => {
  const { path } = await newPentest(owner);
  await owner.post(`${path}/ip-ranges`, { cidr: '192.0.2.0/28', scope: 'in_scope' });
  await owner.post(
    `${path}/ingest?format=httpx`,
    '{"url":"http://192.0.2.1/","host":"192.0.2.1","port":"80","status_code":200}',
  );
  await owner.post(
    `${path}/ingest`,
    '#masscan\nopen tcp 22 192.0.2.2 1700000000\nbanner tcp 22 192.0.2.2 1700000000 ssh SSH-2.0-x\n',
  );
  expect(await owner.get(`${path}/scan-coverage`)).toEqual({
    in_scope: 16,
    discovery: 2,
    alive: 2,
    ports: 1,
    services: 0,
  });
});

test.each([
  ['tcp', '22', 0],
  ['udp', '1-1000', 0],
  ['tcp', '22,101-199', 1],
])('an imported scan of %s %s gives %i port-scanned', async (protocol, list, ports) => {
  const { path } = await newPentest(owner);
  await owner.post(`${path}/ip-ranges`, { cidr: '192.0.2.0/28', scope: 'in_scope' });
  const scanInfo = `<scaninfo type="connect" protocol="${protocol}" services="${list}"/>`;
  await owner.post(
    `${path}/ingest`,
    nmapReport(scanInfo, nmapHost({ ports: [nmapPort(22, 'open', '', protocol)] })),
  );
  expect(await owner.get(`${path}/scan-coverage`)).toMatchObject({ discovery: 1, ports });
});

test('counts beyond 2^53 are decimal strings', async () => {
  const { path } = await newPentest(owner);
  await owner.post(`${path}/ip-ranges`, { cidr: '2001:db8::/32', scope: 'in_scope' });
  const funnel = await owner.post(`${path}/scan-coverage/mark`, {
    targets: ['2001:db8::/120'],
    stage: 'discovery',
  });
  expect(funnel).toMatchObject({ in_scope: String(2n ** 96n), discovery: 256 });
});
