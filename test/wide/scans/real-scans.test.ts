import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { scratchFolder, useServer } from '../../support/server.ts';
import { type apiClient, newPentest, setUpOwner } from '../../support/tracker.ts';

// masscan brings its own network stack, so it needs a wire. These two namespaces are joined only to each other.
const [SCANNER, TARGET] = [`parapet-scanner-${process.pid}`, `parapet-target-${process.pid}`];
const ip = (line: string) => execFileSync('ip', line.split(' '));

const etc = scratchFolder();
const writeMasscanConf = (text) => writeFileSync(join(etc, 'masscan/masscan.conf'), text);

/** `ip netns exec` has mounts of its own, so only this masscan sees the test's `/etc/masscan`. */
function masscanInNamespace() {
  mkdirSync(join(etc, 'masscan'));
  writeMasscanConf('');
  const path = join(scratchFolder(), 'masscan');
  const inside = `mount -t overlay -o lowerdir=${etc}:/etc overlay /etc && exec masscan "$@"`;
  writeFileSync(path, `#!/bin/sh\nexec ip netns exec ${SCANNER} sh -c '${inside}' sh "$@"\n`, {
    mode: 0o755,
  });
  return path;
}

beforeAll(() => {
  for (const namespace of [SCANNER, TARGET]) {
    ip(`netns add ${namespace}`);
    // IPv6 chatters, and masscan hangs only on a quiet link.
    ip(`netns exec ${namespace} sysctl -q -w net.ipv6.conf.default.disable_ipv6=1`);
  }
  ip(`-n ${SCANNER} link add wire type veth peer name wire netns ${TARGET}`);
  ip(`-n ${SCANNER} address add 192.0.2.1/24 dev wire`);
  for (const host of [10, 11]) ip(`-n ${TARGET} address add 192.0.2.${host}/24 dev wire`);
  for (const namespace of [SCANNER, TARGET]) ip(`-n ${namespace} link set wire up`);
  ip(`-n ${SCANNER} route add default via 192.0.2.10`);
});
afterAll(() => {
  for (const namespace of [SCANNER, TARGET]) ip(`netns delete ${namespace}`);
});

const server = useServer(() => ({ settings: { scan: { masscan: masscanInNamespace() } } }));
let owner: ReturnType<typeof apiClient>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

async function scanned(path, launch, ending = { status: 'completed', error: null }) {
  const { id } = await owner.post(`${path}/scans`, launch);
  const scan = () => owner.get(`${path}/scans/${id}`);
  await expect
    .poll(async () => (await scan()).status, { timeout: 55_000, interval: 250 })
    .not.toMatch(/queued|running/);
  expect((await scan()).tasks).toMatchObject([ending]);
  return (await owner.get(`${path}/ports?state=open`)).items;
}

async function listening(listener, port = 0) {
  await once(listener.listen(port, '127.0.0.1'), 'listening');
  onTestFinished(() => void listener.close());
  return listener.address().port;
}

test('nmap finds services on loopback, and leaves an excluded port alone', async () => {
  let touches = 0;
  const ssh = await listening(
    createServer((socket) => socket.on('error', () => {}).end('SSH-2.0-OpenSSH_9.2p1\r\n')),
  );
  const web = await listening(
    createHttpServer((_, reply) => reply.setHeader('Server', 'nginx/1.24.0').end('hello')),
  );
  const fragile = await listening(createServer((socket) => socket.destroy(void touches++)));
  const { path } = await newPentest(owner, { excluded_ports: [fragile] });
  await owner.post(`${path}/assets/scope`, { value: '127.0.0.1', scope: 'in_scope' });

  const ports = await scanned(path, {
    tool: 'nmap',
    profile: 'services',
    targets: ['127.0.0.1'],
    options: { ports: `${ssh},${web},${fragile}` },
  });
  expect(Object.fromEntries(ports.map(({ port, service }) => [port, service]))).toEqual({
    [ssh]: 'ssh',
    [web]: 'http',
  });
  expect(ports.find(({ port }) => port === ssh)).toMatchObject({
    host: '127.0.0.1',
    product: 'OpenSSH',
    version: '9.2p1',
  });
  expect(touches).toBe(0);
  expect(await owner.get(`${path}/scan-coverage`)).toEqual({
    in_scope: 1,
    discovery: 1,
    alive: 1,
    ports: 0,
    services: 0,
  });
});

test('the default profile names an MQTT broker without subscribing, and runs only identifying scripts', async () => {
  const [CONNECT, SUBSCRIBE] = [1, 8];
  const packets = new Set();
  const broker = await listening(
    createServer((socket) => {
      socket
        .on('error', () => {})
        .on('data', ([first]) => {
          packets.add(first >> 4);
          if (first >> 4 === CONNECT) socket.write(Buffer.from([0x20, 2, 0, 0]));
          else socket.destroy();
        });
    }),
    1883,
  );
  const paths = new Set();
  const web = await listening(
    createHttpServer(({ url }, reply) => {
      paths.add(url);
      reply.setHeader('Server', 'nginx/1.24.0').end();
    }),
  );
  const { path } = await newPentest(owner);
  await owner.post(`${path}/assets/scope`, { value: '127.0.0.1', scope: 'in_scope' });
  const options = { ports: [broker, web] };
  expect(await scanned(path, { tool: 'nmap', targets: ['127.0.0.1'], options })).toMatchObject([
    { service: 'mqtt' },
    { product: 'nginx' },
  ]);
  expect(packets).toContain(CONNECT);
  expect(packets).not.toContain(SUBSCRIBE);
  // vmware-version asks for a version, and hnap-info for a router's configuration.
  expect(paths).toContain('/sdk');
  expect(paths).not.toContain('/HNAP1');
});

test.each([
  ['range = 192.0.2.11', 'adds the target 192.0.2.11'],
  ['ports = 23', 'adds the port 23'],
])('masscan does not run with %s in its settings file', async (line, cause) => {
  writeMasscanConf(`${line}\n`);
  onTestFinished(() => writeMasscanConf(''));
  const { path } = await newPentest(owner);
  await owner.post(`${path}/assets/scope`, { value: '192.0.2.10', scope: 'in_scope' });
  const ending = { status: 'failed', error: expect.stringContaining(cause), commands: [] };
  await scanned(path, { tool: 'masscan', targets: ['192.0.2.10'], options: { ports: '8080' } }, ending);
});

test('masscan finds a port in a range on a quiet link, and not on the address excluded from it', async () => {
  const listener = spawn('ip', [
    'netns',
    'exec',
    TARGET,
    process.execPath,
    '-e',
    "require('net').createServer().listen(8080, '0.0.0.0', () => console.log('up'))",
  ]);
  onTestFinished(() => void listener.kill());
  await once(listener.stdout, 'data');
  const { path } = await newPentest(owner);
  await owner.post(`${path}/ip-ranges`, { cidr: '192.0.2.8/30', scope: 'in_scope' });
  await owner.post(`${path}/assets/scope`, { value: '192.0.2.11', scope: 'out_of_scope' });

  const ports = await scanned(path, {
    tool: 'masscan',
    targets: ['192.0.2.8/30'],
    options: { ports: '8001-8100' },
  });
  expect(ports).toMatchObject([{ host: '192.0.2.10', port: 8080, protocol: 'tcp' }]);
  expect(await owner.get(`${path}/scan-coverage`)).toMatchObject({ in_scope: 3, ports: 3, alive: 1 });
});
