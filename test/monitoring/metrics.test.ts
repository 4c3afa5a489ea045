import { expect, onTestFinished, test } from 'vitest';
import { databaseWith, hasPostgres } from '../support/own-postgres.ts';
import { startServer, useServer } from '../support/server.ts';
import { standInTool } from '../support/stand-in.ts';
import { newPentest, setUpOwner } from '../support/tracker.ts';

const token = 'a-token-for-prometheus';
const scan = { nmap: standInTool({ hang: true }).path, max_tasks: 1 };
const server = useServer({ settings: { metrics: { token }, scan } });

async function scrape({ url } = server) {
  const response = await fetch(`${url}/metrics`, { headers: { Authorization: `Bearer ${token}` } });
  expect(response.headers.get('Content-Type')).toBe('text/plain; version=0.0.4; charset=utf-8');
  const samples = (await response.text()).matchAll(/^(\w.*) (\S+)$/gm);
  return Object.fromEntries([...samples].map(([, series, value]) => [series, Number(value)]));
}

test.each(['', token, 'Bearer', `Bearer ${token}x`, `Basic ${token}`])(
  '%j is refused',
  async (Authorization) => {
    const response = await fetch(`${server.url}/metrics`, { headers: { Authorization } });
    expect([response.status, response.headers.get('WWW-Authenticate')]).toEqual([
      401,
      'Bearer realm="metrics"',
    ]);
    expect(await response.text()).not.toContain('parapet_');
  },
);

test('requests are counted by template, and nothing that a caller chose becomes a label', async () => {
  for (const mark of ['acme1', 'acme2']) {
    for (const path of [
      `/${mark}`,
      `/api/v1/${mark}`,
      `/api/v1/pentests/${mark}`,
      `/taxii2/${mark}/?q=${mark}`,
    ])
      await (await fetch(server.url + path)).text();
    await (await fetch(`${server.url}/${mark}`, { method: 'PURGE' })).text();
  }
  const samples = await scrape();
  const pentest = 'method="GET",route="/api/v1/pentests/{pentest_id}"';
  expect(samples).toMatchObject({
    'parapet_http_requests_total{method="GET",route="other",status="404"}': 2,
    'parapet_http_requests_total{method="other",route="other",status="404"}': 2,
    'parapet_http_requests_total{method="GET",route="/api/v1/*",status="404"}': 2,
    [`parapet_http_requests_total{${pentest},status="401"}`]: 2,
    [`parapet_http_request_duration_seconds_bucket{${pentest},le="60"}`]: 2,
    [`parapet_http_request_duration_seconds_bucket{${pentest},le="+Inf"}`]: 2,
    'parapet_http_request_duration_seconds_count{method="GET",route="/taxii2/{root}"}': 2,
    parapet_http_requests_in_flight: 1,
  });
  expect(samples[`parapet_http_request_duration_seconds_sum{${pentest}}`]).toBeGreaterThan(0);
  expect(samples.process_resident_memory_bytes).toBeGreaterThan(1e7);
  expect(Object.keys(samples).join()).not.toMatch(/acme|PURGE/);
});

test('the scan queue is shown', async () => {
  const owner = await setUpOwner(server);
  const { path } = await newPentest(owner);
  await owner.post(`${path}/ip-ranges`, { cidr: '192.0.2.0/24', scope: 'in_scope' });
  await owner.post(`${path}/scans`, { tool: 'nmap', targets: ['192.0.2.1', '192.0.2.2', '192.0.2.3'] });
  await expect
    .poll(() => scrape())
    .toMatchObject({ 'parapet_scan_tasks{status="queued"}': 2, 'parapet_scan_tasks{status="running"}': 1 });
});

test.runIf(hasPostgres)('taxii-server has metrics and readiness too', async () => {
  const databaseUrl = await databaseWith();
  const alone = await startServer({ program: 'taxii-server', databaseUrl, settings: { metrics: { token } } });
  onTestFinished(() => alone.stop());
  await expect.poll(async () => (await fetch(`${alone.url}/management/ready`)).status).toBe(200);
  const samples = await scrape(alone);
  expect(samples['parapet_http_requests_total{method="GET",route="/management/ready",status="200"}']).toBe(1);
  expect(Object.keys(samples).join()).not.toContain('scan');
});
