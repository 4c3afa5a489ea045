import { readFileSync } from 'node:fs';
import { get } from 'node:https';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runProgram, useServer } from '../support/server.ts';

// Made for these tests, and valid for 127.0.0.1 alone.
const [cert, key, otherKey] = ['loopback.crt', 'loopback.key', 'other.key'].map((name) =>
  join(import.meta.dirname, 'fixtures', name),
);
const server = useServer({ ownProcess: true, settings: { tls: { cert, key } } });

test('serves HTTPS with the given certificate, and no plain HTTP', async () => {
  expect(server.url).toMatch(/^https:/);
  const status = await new Promise((resolve, reject) =>
    get(`${server.url}/management/health`, { ca: readFileSync(cert) }, (response) =>
      resolve(response.resume().statusCode),
    ).on('error', reject),
  );
  expect(status).toBe(200);
  await expect(fetch(`${server.url.replace('https', 'http')}/management/health`)).rejects.toThrow();
});

test.each([
  ['tls.cert and tls.key must be set together', cert, ''],
  ['cannot read tls.cert', `${cert}.missing`, key],
  ['does not hold a certificate', key, key],
  ['does not hold an unencrypted private key', cert, cert],
  ['is not the key of the certificate', cert, otherKey],
])('refuses to start: %s', async (message, SVC_TAXII_TLS_CERT, SVC_TAXII_TLS_KEY) => {
  const { code, stderr } = await runProgram(['serve', '--port', '0'], {
    env: { SVC_TAXII_TLS_CERT, SVC_TAXII_TLS_KEY },
  });
  expect(stderr).toMatch(/^parapet: .*\n$/);
  expect(stderr).toContain(message);
  expect(code).toBe(1);
});
