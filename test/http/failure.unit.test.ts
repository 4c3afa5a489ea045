import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import postgres from 'postgres';
import { expect, onTestFinished, test } from 'vitest';
import { isWorthRetrying } from '../../lib/db/errors.ts';
import { transaction } from '../../lib/db/transaction.ts';
import { toRefusal } from '../../lib/http/failure.ts';
import { scratchFolder } from '../support/paths.ts';

const logger = { error() {}, warn() {} };
const answerTo = (error) => toRefusal(error, new Request('http://localhost/'), logger).message;
const failing = (code, more = {}) => Object.assign(new Error(code), { code, ...more });

/** Connects as the driver does, but to nothing: the name's resolver is a stand-in that fails. */
async function unresolved(code) {
  const lookup = (_name, _options, done) => setImmediate(done, failing(code, { syscall: 'getaddrinfo' }));
  await once(connect({ host: 'database.invalid', port: 5432, lookup }), 'connect');
}

const refuses = (code, more) => () => Promise.reject(failing(code, more));

test.each([
  ...['ENOTFOUND', 'EAI_AGAIN', 'EAI_FAIL'].map((code) => [code, () => unresolved(code)]),
  ...['ENOENT', 'EACCES', 'ECONNREFUSED', 'ENETUNREACH', 'EHOSTDOWN', 'CERT_HAS_EXPIRED'].map((code) => [
    code,
    refuses(code),
  ]),
  // The database was dropped, takes no connections, or has another password.
  ...['3D000', '55000', '28P01'].map((code) => [code, refuses(code, { severity: 'FATAL' })]),
])('%s on connecting means that the database is unavailable', async (_, socket) => {
  const db = postgres({ host: 'database.invalid', socket, backoff: 0 });
  onTestFinished(() => db.end({ timeout: 0 }));
  const ways = [
    () => db`select 1`,
    () => db.batch([db`select 1`, db`select 2`]),
    () => transaction(db, async () => {}),
  ];
  // The pool fails in another way once it has failed before.
  for (const ask of [...ways, ...ways]) {
    const error = await ask().catch((thrown) => thrown);
    expect(answerTo(error)).toMatch(/^The database is unavailable/);
    expect(isWorthRetrying(error)).toBe(true);
  }
});

test('a missing file, another host and a wrong query are not taken for that', async () => {
  const errors = [
    await readFile(`${scratchFolder()}/absent`).catch((error) => error),
    await unresolved('ENOTFOUND').catch((error) => error),
    failing('EPIPE'),
    failing('55000', { severity: 'ERROR', query: 'select' }),
  ];
  for (const error of errors) {
    expect(answerTo(error)).toBe('Internal server error');
    expect(isWorthRetrying(error)).toBe(false);
  }
});
