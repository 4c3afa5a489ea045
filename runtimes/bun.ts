import { withLinger } from './host/linger.ts';
import type { Listener, ListenOptions } from './host/listener.ts';

interface BunServer extends Listener {
  requestIP(request: Request): { address: string } | null;
}

declare const Bun: { serve(options: object): BunServer };

export async function listenOnBun({ fetch, hostname, port, tls }: ListenOptions): Promise<Listener> {
  const answer = withLinger(fetch);
  const server: BunServer = Bun.serve({
    hostname,
    port,
    tls,
    development: false,
    reusePort: false,
    // Bun's own limits would cut off a large upload or a slow answer before ours apply.
    maxRequestBodySize: Number.MAX_SAFE_INTEGER,
    idleTimeout: 0,
    fetch: (request: Request) => answer(request, { remoteAddress: server.requestIP(request)?.address }),
  });
  return { port: server.port, stop: () => server.stop() };
}
