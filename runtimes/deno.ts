import { withLinger } from './listening/linger.ts';
import type { Listener, ListenOptions } from './listening/listener.ts';

declare const Deno: {
  serve(
    options: object,
    handler: (request: Request, info: { remoteAddr: { hostname: string } }) => Response | Promise<Response>,
  ): { addr: { port: number }; shutdown(): Promise<void> };
};

export async function listenOnDeno({ fetch, hostname, port, tls }: ListenOptions): Promise<Listener> {
  const answer = withLinger(fetch);
  const inFlight = new Set<Promise<Response>>();
  let stopping = false;

  const server = Deno.serve({ hostname, port, ...tls, onListen: () => {} }, (request, { remoteAddr }) => {
    if (stopping)
      return Response.json(
        { error: 'The server is stopping' },
        { status: 503, headers: { 'Retry-After': '5' } },
      );
    const response = Promise.resolve(answer(request, { remoteAddress: remoteAddr.hostname }));
    inFlight.add(response);
    return response.finally(() => inFlight.delete(response));
  });

  return {
    port: server.addr.port,
    async stop() {
      // Deno's shutdown cuts off bodies that are still arriving, so it has to come last.
      stopping = true;
      await Promise.allSettled(inFlight);
      await server.shutdown();
    },
  };
}
