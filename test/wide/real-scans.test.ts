import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { scratchFolder, useServer } from '../support/server.ts';
import { type apiClient, newPentest, setUpOwner } from '../support/tracker.ts';

// masscan brings its own network stack, so it needs a wire. These two namespaces are joined only to each other.
const [SCANNER, TARGET] = [`parapet-scanner-${process.pid}`, `parapet-target-${process.pid}`];
const ip = (line: string) => execFileSync('ip', line.split(' '));

function masscanInNamespace() {
  const path = join(scratchFolder(), 'masscan');
  writeFileSync(path, `#!/bin/sh\nexec ip netns exec ${SCANNER} masscan "$@"\n`, { mode: 0o755 });
  return path;
}

beforeAll(() => {
  for (const namespace of [SCANNER, TARGET]) ip(`netns add ${namespace}`);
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

async function scanned(path, launch) {
  const { id } = await owner.post(`${path}/scans`, launch);
  const scan = () => owner.get(`${path}/scans/${id}`);
  await expect
    .poll(async () => (await scan()).status, { timeout: 55_000, interval: 250 })
    .not.toMatch(/queued|running/);
  expect((await scan()).tasks).toMatchObject([{ status: 'completed', error: null }]);
  return (await owner.get(`${path}/ports?state=open`)).items;
}

async function listening(listener) {
  await once(listener.listen(0, '127.0.0.1'), 'listening');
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
    ports: 1,
    services: 1,
  });
});

test('masscan finds a port in a range, and not on the address excluded from it', async () => {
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
    options: { ports: '8080,8081' },
  });
  expect(ports).toMatchObject([{ host: '192.0.2.10', port: 8080, protocol: 'tcp' }]);
  expect(await owner.get(`${path}/scan-coverage`)).toMatchObject({ in_scope: 3, ports: 3, alive: 1 });
});
