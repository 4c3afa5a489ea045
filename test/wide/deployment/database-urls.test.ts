import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { parseSettings } from '../../../lib/config/settings.ts';
import { openPostgresql } from '../../../runtimes/adapters/postgresql/open.ts';
import { startPostgres } from '../../support/postgres-process.ts';

const ACCESS = `local all all trust
hostssl all secret 127.0.0.1/32 scram-sha-256
hostssl all holder 127.0.0.1/32 cert
hostnossl all plain 127.0.0.1/32 trust
host all postgres,latin 127.0.0.1/32 trust
`;
const TEXT = 'é Ж 漢 😀';

let server: Awaited<ReturnType<typeof startPostgres>>;

beforeAll(async () => {
  server = await startPostgres();
  for (const name of ['localhost', 'holder']) {
    const request = `req -x509 -newkey rsa:2048 -nodes -subj /CN=${name} -addext subjectAltName=DNS:${name} -keyout ${name}.key -out ${name}.crt`;
    execFileSync('openssl', request.split(' '), { cwd: server.home, stdio: 'ignore' });
  }
  execFileSync('chown', ['--reference=data', 'localhost.key'], { cwd: server.home });
  writeFileSync(`${server.home}/data/pg_hba.conf`, ACCESS);
  writeFileSync(`${server.home}/passwords`, '*:*:*:secret:pw\n', { mode: 0o600 });
  writeFileSync(
    `${server.home}/data/postgresql.auto.conf`,
    `ssl = on\nssl_cert_file = '../localhost.crt'\nssl_key_file = '../localhost.key'\nssl_ca_file = '../holder.crt'\n`,
  );
  await server.query(`
    create user secret password 'pw'; create user holder; create user plain; create user latin;
    alter user latin set client_encoding = 'LATIN1'; select pg_reload_conf()`);
  await vi.waitUntil(async () => (await server.query('show ssl'))[0].ssl === 'on', 60_000);
});
afterAll(() => server.stop());
afterEach(() => vi.unstubAllEnvs());

async function session(rest: string) {
  const url = `postgresql+psycopg2://${rest}`
    .replaceAll('PORT', `${server.port}`)
    .replaceAll('HOME', server.home);
  const { db, close } = await openPostgresql(url, parseSettings().database);
  const [row] = await db`
    select ssl, version, ${TEXT}::text as text, length(${TEXT}::text), current_setting('search_path') as path
    from pg_stat_ssl where pid = pg_backend_pid()`.finally(close);
  return row;
}

const as = (user: string, query = '') => `${user}@127.0.0.1:PORT/postgres?${query}`;
const ROOT = 'sslrootcert=HOME/localhost.crt';
const TUNING = `keepalives=1 keepalives_idle=30 keepalives_interval=10 keepalives_count=5 tcp_user_timeout=9000
  gssencmode=prefer krbsrvname=postgres gsslib=gssapi gssdelegation=0 sslcompression=0 sslsni=1 replication=false
  fallback_application_name=a load_balance_hosts=disable target_session_attrs=any connect_timeout=60 sslcert=`;

test.each([
  [as('postgres'), { ssl: true }],
  [as('postgres', TUNING.replace(/\s+/g, '&')), { ssl: true }],
  [as('postgres', 'sslmode=disable'), { ssl: false }],
  [as('plain'), { ssl: false }],
  [as('postgres', `sslmode=verify-ca&${ROOT}`), { ssl: true }],
  [as('postgres', `sslmode=verify-full&${ROOT}&host=localhost&hostaddr=127.0.0.1`), { ssl: true }],
  [as('postgres', 'ssl_max_protocol_version=TLSv1.2'), { version: 'TLSv1.2' }],
  [as('holder', 'sslcert=HOME/holder.crt&sslkey=HOME/holder.key'), { ssl: true }],
  [as('secret:pw', 'channel_binding=require&require_auth=scram-sha-256'), { ssl: true }],
  [as('secret', 'passfile=HOME/passwords'), { ssl: true }],
  [as('postgres', 'target_session_attrs=read-write&options=-c%20search_path%3Dintel'), { path: 'intel' }],
  [as('postgres', 'host=HOME&sslmode=require'), { ssl: false }],
  ['/postgres?host=HOME&port=PORT&user=postgres', { ssl: false }],
  [as('postgres', 'client_encoding=LATIN1'), {}],
  [as('postgres', 'options=-c%20client_encoding%3DWIN1251'), {}],
  [as('latin'), {}],
])('%s connects, and keeps text whole', async (url, expected) => {
  vi.stubEnv('PGCLIENTENCODING', 'LATIN1');
  expect(await session(url)).toMatchObject({ ...expected, text: TEXT, length: [...TEXT].length });
});

test.each([
  [as('plain', 'sslmode=require'), 'no pg_hba.conf entry'],
  [as('secret:wrong'), 'password authentication failed'],
  [as('postgres', 'sslmode=verify-full'), 'self-signed certificate'],
  [as('postgres', `sslmode=verify-full&${ROOT}`), 'does not match'],
  [as('postgres', 'sslrootcert=HOME/holder.crt'), 'self-signed certificate'],
  [as('postgres', 'channel_binding=require'), 'channel_binding is require, but'],
  [as('postgres', 'target_session_attrs=standby'), 'no server is standby'],
])('%s is refused', async (url, cause) => {
  await expect(session(url)).rejects.toThrow(cause);
});

test('PGSSLMODE holds unless the URL says otherwise', async () => {
  vi.stubEnv('PGSSLMODE', 'verify-full');
  await expect(session(as('postgres'))).rejects.toThrow('self-signed certificate');
  expect(await session(as('postgres', 'sslmode=require'))).toMatchObject({ ssl: true });
});
