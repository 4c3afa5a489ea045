import http from 'node:http';
import { withLinger } from './listening/linger.ts';
import { type Listener, type ListenOptions, MAX_HEAD_BYTES } from './listening/listener.ts';

interface BunServer extends Listener {
  requestIP(request: Request): { address: string } | null;
  timeout(request: Request, seconds: number): void;
}

declare const Bun: { serve(options: object): BunServer };

export async function listenOnBun(listening: ListenOptions): Promise<Listener> {
  const { fetch, hostname, port, tls, idleSeconds } = listening;
  const answer = withLinger(fetch);
  // `Bun.serve` also takes its header limit from here.
  Object.assign(http, { maxHeaderSize: MAX_HEAD_BYTES });
  const server: BunServer = Bun.serve({
    hostname,
    port,
    tls,
    development: false,
    reusePort: false,
    // Bun's own limit would cut off a large upload before ours apply.
    maxRequestBodySize: Number.MAX_SAFE_INTEGER,
    idleTimeout: idleSeconds,
    async fetch(request: Request) {
      // The idle timeout is for slow clients, so it is off while the request is being handled.
      server.timeout(request, 0);
      const response = await answer(request, { remoteAddress: server.requestIP(request)?.address });
      server.timeout(request, idleSeconds);
      return response;
    },
  });
  return { port: server.port, stop: () => server.stop() };
}
