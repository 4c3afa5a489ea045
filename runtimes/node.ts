import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { LINGER_MS, type Listener, type ListenOptions } from './host/listener.ts';

// Longer than the minute for which proxies reuse an idle connection.
const KEEP_ALIVE_MS = 75_000;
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

export async function listenOnNode({ fetch, hostname, port, tls }: ListenOptions): Promise<Listener> {
  const answer = getRequestListener(
    (request, { incoming }) => fetch(request, { remoteAddress: incoming.socket.remoteAddress }),
    { autoCleanupIncoming: false },
  );
  const onRequest: RequestListener = (incoming, outgoing) =>
    answer(
      incoming,
      outgoing.prependListener('finish', () => discardUnreadBody(incoming)),
    );
  const server = tls ? createSecureServer(tls, onRequest) : createServer(onRequest);
  server.keepAliveTimeout = KEEP_ALIVE_MS;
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
