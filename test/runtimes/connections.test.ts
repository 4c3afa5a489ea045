import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { stated } from '../support/limits-page.ts';
import { useServer } from '../support/server.ts';
import { newPentest, setUpOwner, uploadForm } from '../support/tracker.ts';

const server = useServer({ settings: { idle_timeout_secs: 2 } });
const HEALTH = 'GET /api/v1/health HTTP/1.1\r\nHost: localhost\r\n';

async function open(text) {
  const socket = connect(Number(new URL(server.url).port), '127.0.0.1').on('error', () => {});
  await once(socket, 'connect');
  socket.write(text);
  return { socket, closed: new Promise((resolve) => socket.on('close', resolve)) };
}

/** Whether the server's end of a connection is still open. Needs Linux. */
function isEstablished({ localPort, remotePort }) {
  const hex = (port) => port.toString(16).toUpperCase().padStart(4, '0');
  return new RegExp(`:${hex(remotePort)} \\w+:${hex(localPort)} 01 `).test(
    readFileSync('/proc/net/tcp', 'utf8'),
  );
}

test.concurrent.each([
  ['nothing', ''],
  ['half a head', HEALTH],
  ['one request', `${HEALTH}\r\n`],
  ['one request and half a head', `${HEALTH}\r\n${HEALTH}`],
])('a connection that sends %s is closed', async (_, text) => {
  const { socket, closed } = await open(text);
  socket.resume();
  await closed;
  expect(socket.destroyed).toBe(true);
});

test.concurrent('a head that trickles in is cut off', async () => {
  const { socket, closed } = await open(`${HEALTH}X-Slow: `);
  const trickle = setInterval(() => socket.write('a'), 300);
  socket.resume();
  await closed.finally(() => clearInterval(trickle));
  expect(socket.bytesWritten).toBeLessThan(1000);
});

test.concurrent('a body may pause for longer, since it has a limit of its own', async () => {
  const body = JSON.stringify({ username: 'nobody', password: 'not the password' });
  const head = `Host: localhost\r\nContent-Type: application/json\r\nContent-Length: ${body.length}`;
  const { socket } = await open(`POST /management/auth HTTP/1.1\r\n${head}\r\n\r\n${body[0]}`);
  await sleep(5000);
  socket.write(body.slice(1));
  expect(String(await once(socket, 'data'))).toMatch(/^HTTP\/1.1 401/);
  socket.destroy();
});

test.concurrent('a reply that is never read is given up', async ({ expect }) => {
  const owner = await setUpOwner(server);
  const { path } = await newPentest(owner);
  const size = stated('A file or attachment').limit;
  await owner.post(`${path}/files/upload`, uploadForm(Buffer.alloc(size), 'big'));
  const head = `Host: localhost\r\nCookie: ${owner.headers.Cookie}\r\n\r\n`;
  const { socket, closed } = await open(`GET /api/v1${path}/files/download?path=big HTTP/1.1\r\n${head}`);
  await once(socket, 'readable');
  expect(String(socket.read(12))).toBe('HTTP/1.1 200');
  // Without reading, only the system can tell that the server has let go.
  await expect.poll(() => isEstablished(socket), { interval: 200 }).toBe(false);
  socket.resume();
  await closed;
  expect(socket.bytesRead).toBeLessThan(size);
});
