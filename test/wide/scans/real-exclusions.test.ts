import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { namedReport } from '../../support/nmap.ts';
import { runProgram, scratchFolder, useServer } from '../../support/server.ts';
import { type apiClient, newPentest, setUpOwner } from '../../support/tracker.ts';

const HOSTS = ['127.41.0.2', '127.41.0.3', '127.41.0.4'];
const RANGE = '127.41.0.2-4';
const NAME = 'db.example.invalid';

const server = useServer();
const touched = new Set<string>();
const listeners = HOSTS.map((host) => createServer((socket) => socket.destroy(void touched.add(host))));
let owner: ReturnType<typeof apiClient>;
let key: string;
let port = 0;

beforeAll(async () => {
  owner = await setUpOwner(server);
  ({ key } = await owner.post('/api-keys', { name: 'laptop' }));
  for (const [at, listener] of listeners.entries()) {
    await once(listener.listen(port, HOSTS[at]), 'listening');
    ({ port } = listener.address());
  }
});
afterAll(() => {
  for (const listener of listeners) listener.close();
});

async function engagement() {
  const { id, path } = await newPentest(owner);
  const env = { SVC_URL: server.url, SVC_API_KEY: key, SVC_PENTEST: `${id}` };
  const cli = (args) => runProgram(args, { program: 'parapet-cli', env });
  await cli(['scope', 'add', RANGE]);
  return { path, cli };
}

async function touchedBy(scan) {
  touched.clear();
  await scan();
  await expect.poll(() => touched.size).toBeGreaterThan(1);
  return [...touched].sort();
}

test.each([
  [
    'a sentence, whose values a person sorts',
    async ({ path, cli }) => {
      const mail = join(scratchFolder(), 'mail.txt');
      writeFileSync(mail, `${RANGE}\n127.41.0.3 and 127.41.0.5 are out of scope.`);
      expect((await cli(['scope', 'add', '--file', mail])).stderr).toContain('is prose');
      const items = ['127.41.0.3', '127.41.0.5'].map((value) => ({ value, scope: 'out_of_scope' }));
      await owner.post(`${path}/scope/list`, { items: [{ value: RANGE, scope: 'in_scope' }, ...items] });
    },
  ],
  ["nmap's octet range", ({ cli }) => cli(['scope', 'exclude', '127.41.0-0.3-3'])],
  ['a whole site', ({ cli }) => cli(['scope', 'exclude', `https://127.41.0.3:${port}/*`])],
  [
    'a name that a report gives an address',
    async ({ path, cli }) => {
      await cli(['scope', 'exclude', NAME]);
      await owner.post(`${path}/ingest`, namedReport('127.41.0.3', NAME));
    },
  ],
  [
    'an alias',
    async ({ path }) => {
      const { id } = await owner.post(`${path}/assets/scope`, { value: NAME, scope: 'out_of_scope' });
      await owner.post(`/assets/${id}/aliases`, { value: '127.41.0.3' });
    },
  ],
  [
    'an address that is then deleted, demoted and marked with all the others',
    async ({ path }) => {
      const { id } = await owner.post(`${path}/assets/scope`, { value: '127.41.0.3', scope: 'out_of_scope' });
      const { items } = await owner.post(`${path}/assets/scope/bulk`, { values: HOSTS, scope: 'in_scope' });
      await owner.send('POST', `/assets/${id}/demote`, { parent_asset_id: items[0].id });
      await owner.send('DELETE', `/assets/${id}`);
    },
  ],
])('nmap never connects to what was excluded by %s', async (_, exclude) => {
  const { path, cli } = await engagement();
  await exclude({ path, cli });

  const byServer = await touchedBy(async () => {
    const { id } = await owner.post(`${path}/scans`, {
      tool: 'nmap',
      profile: 'quick',
      targets: [RANGE],
      options: { ports: `${port}` },
    });
    await expect
      .poll(async () => (await owner.get(`${path}/scans/${id}`)).status, { timeout: 30_000 })
      .toBe('completed');
  });
  const byHand = await touchedBy(async () => {
    const [targets, exclusions] = ['targets.txt', 'exclusions.txt'].map((name) =>
      join(scratchFolder(), name),
    );
    await cli(['scope', 'export', '--targets', targets, '--exclusions', exclusions]);
    await promisify(execFile)('nmap', ['-n', '-Pn', '-sT', '-p', `${port}`, '-iL', targets]);
  });
  expect({ byServer, byHand }).toEqual({ byServer: [HOSTS[0], HOSTS[2]], byHand: [HOSTS[0], HOSTS[2]] });
});
