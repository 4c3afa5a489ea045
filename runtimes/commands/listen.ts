import { codeOf, explain } from '../../lib/core/errors.ts';
import { listenOnBun } from '../bun.ts';
import type { Listener, ListenOptions } from '../listening/listener.ts';
import { listenOnNode } from '../node.ts';

/** Listens with the HTTP server of the current runtime. */
export function listen(options: ListenOptions): Promise<Listener> {
  // Deno takes Node's too, because `Deno.serve` has no timeouts and no way to close one connection.
  const listenHere = 'Bun' in globalThis ? listenOnBun : listenOnNode;
  return listenHere(options).catch((error) => {
    const cause =
      codeOf(error) === 'EADDRINUSE' ? 'the port is already in use; choose another with --port' : error;
    return explain(`cannot listen on ${options.hostname} port ${options.port}`)(cause);
  });
}
