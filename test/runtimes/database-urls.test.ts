import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { runProgram } from '../support/server.ts';

const notPostgres = createServer((socket) => socket.destroy());
beforeAll(async () => void (await once(notPostgres.listen(0, '127.0.0.1'), 'listening')));
afterAll(() => void notPostgres.close());

test.each([
  ['gssencmode=require', 'GSSAPI encryption is not supported'],
  ['sslcrl=revoked.pem', 'revocation lists cannot be checked'],
  ['service=intel', 'service files are not read'],
  ['sslmode=verify', 'sslmode in database.url must be one of'],
  ['sslrootcert=missing.pem', 'cannot read the sslrootcert'],
  ['keepalives_idle=soon', 'keepalives_idle in database.url must be a whole number'],
])('a database URL with %s is refused with the cause', async (query, cause) => {
  const url = `postgresql+psycopg2://me:hunter2@127.0.0.1:${(notPostgres.address() as AddressInfo).port}/intel?${query}`;
  const { code, stderr } = await runProgram(['migrate', '--database-url', url]);
  expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
  expect(stderr).not.toContain('hunter2');
});
