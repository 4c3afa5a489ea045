import { listenOnBun } from '../bun.ts';
import { listenOnDeno } from '../deno.ts';
import type { Listen, Listener, ListenOptions } from '../listening/listener.ts';
import { listenOnNode } from '../node.ts';
import { codeOf, explain } from '../system/errors.ts';

function thisRuntime(): Listen {
  if ('Bun' in globalThis) return listenOnBun;
  return 'Deno' in globalThis ? listenOnDeno : listenOnNode;
}

/** Listens with the shell of the runtime that we are on. */
export function listen(options: ListenOptions): Promise<Listener> {
  return thisRuntime()(options).catch((error) => {
    const cause =
      codeOf(error) === 'EADDRINUSE' ? 'the port is already in use; choose another with --port' : error;
    return explain(`cannot listen on ${options.hostname} port ${options.port}`)(cause);
  });
}
