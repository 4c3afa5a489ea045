import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener, type Server } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { LINGER_MS, type Listener, type ListenOptions, MAX_HEAD_BYTES } from './listening/listener.ts';

const SLOW_HEAD_SWEEP_MS = 1000;
const IDLE_SWEEP_MS = 50;

function discardUnreadBody(incoming: IncomingMessage): void {
  if (incoming.complete) return;
  const { socket } = incoming;
  const deadline = setTimeout(() => socket.destroy(), LINGER_MS);
  const close = socket.destroySoon;
  // Node calls this right after answering a `Connection: close` request.
  socket.destroySoon = () => incoming.once('end', () => close.call(socket));
  incoming.once('end', () => {
    clearTimeout(deadline);
    socket.destroySoon = close;
  });
  incoming.removeAllListeners('data').resume();
}

/** An idle connection is dropped only if the client has stopped reading, not while the handler is slow. */
function dropIfNotReading(socket: Socket): void {
  if (socket.writableLength > 0) socket.destroy();
}

/** Node counts a connection as idle once its reply is written, and would close it with that reply still unsent. */
function spareUnsentReplies(server: Server, isSecure: boolean): void {
  const sockets = new Set<Socket>();
  server.on(isSecure ? 'secureConnection' : 'connection', (socket: Socket) => {
    sockets.add(socket.once('close', () => sockets.delete(socket)));
  });
  const closeIdle = server.closeIdleConnections;
  // `close` calls it too.
  server.closeIdleConnections = () => {
    if (![...sockets].some((socket) => socket.writableLength > 0)) closeIdle.call(server);
  };
}

export async function listenOnNode(listening: ListenOptions): Promise<Listener> {
  const { fetch, hostname, port, tls, idleSeconds } = listening;
  const answer = getRequestListener(
    (request, { incoming }) => fetch(request, { remoteAddress: incoming.socket.remoteAddress }),
    { autoCleanupIncoming: false },
  );
  const onRequest: RequestListener = (incoming, outgoing) =>
    answer(
      incoming,
      outgoing.prependListener('finish', () => discardUnreadBody(incoming)).on('timeout', dropIfNotReading),
    );
  const idleMs = idleSeconds * 1000;
  const options = {
    maxHeaderSize: MAX_HEAD_BYTES,
    headersTimeout: idleMs,
    keepAliveTimeout: idleMs,
    connectionsCheckingInterval: SLOW_HEAD_SWEEP_MS,
    // Node's five minutes would cut off a large upload that is still making progress.
    requestTimeout: 0,
  };
  const server = tls
    ? createSecureServer({ ...tls, ...options }, onRequest)
    : createServer(options, onRequest);
  server.timeout = idleMs;
  spareUnsentReplies(server, tls !== undefined);
  await once(server.listen(port, hostname), 'listening');

  return {
    port: (server.address() as AddressInfo).port,
    async stop() {
      // Node would keep a connection open after its last answer.
      const sweep = setInterval(() => server.closeIdleConnections(), IDLE_SWEEP_MS);
      await once(server.close(), 'close');
      clearInterval(sweep);
    },
  };
}
