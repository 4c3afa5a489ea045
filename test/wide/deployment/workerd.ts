import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { builtinModules } from 'node:module';
import { join } from 'node:path';
import { build } from 'esbuild';
import { buildFolder, projectRoot, scratchFolder } from '../../support/paths.ts';

const WORKER =
  'compatibilityDate = "2026-12-01", compatibilityFlags = ["nodejs_compat", "service_binding_extra_handlers"]';
/** workerd has no clock of its own for scheduled events. */
const CLOCK = 'export default { fetch: async (_, env) => Response.json(await env.PARAPET.scheduled()) };';

/** Runs the worker that the docs show, on the built library. It can connect to 127.0.0.1 alone. */
export async function startWorkerd(env: object) {
  const folder = scratchFolder();
  const [, contents] = /```js\n(.*?)```/s.exec(
    readFileSync(join(projectRoot, 'docs/reference/embedding.md'), 'utf8'),
  );
  await build({
    stdin: { contents, resolveDir: projectRoot },
    alias: { parapet: join(buildFolder, 'index.js') },
    bundle: true,
    format: 'esm',
    conditions: ['workerd'],
    external: [...builtinModules, 'node:*', 'cloudflare:*'],
    outfile: join(folder, 'worker.js'),
  });
  const bindings = Object.entries(env).map(
    ([name, value]) => `(name = "${name}", json = ${JSON.stringify(JSON.stringify(value))})`,
  );
  writeFileSync(
    join(folder, 'config.capnp'),
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [
        (name = "parapet", worker = (${WORKER},
          modules = [(name = "worker.js", esModule = embed "worker.js")], bindings = [${bindings}])),
        (name = "clock", worker = (${WORKER},
          modules = [(name = "clock.js", esModule = "${CLOCK}")], bindings = [(name = "PARAPET", service = "parapet")])),
        (name = "internet", network = (allow = ["127.0.0.1/32"])),
      ],
      sockets = [
        (name = "parapet", address = "127.0.0.1:0", http = (), service = "parapet"),
        (name = "clock", address = "127.0.0.1:0", http = (), service = "clock"),
      ]);`,
  );

  const child = spawn('workerd', ['serve', 'config.capnp', '--experimental', '--verbose', '--control-fd=1'], {
    cwd: folder,
  });
  const closed = once(child, 'close');
  let output = '';
  const urlOf = (socket: string) => {
    const [, port] = new RegExp(`"socket":"${socket}","port":(\\d+)`).exec(output) ?? [];
    return port && `http://127.0.0.1:${port}`;
  };
  await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (chunk) => {
        output += chunk;
        if (urlOf('parapet') && urlOf('clock')) resolve(undefined);
      });
    closed.then(() => reject(new Error(`workerd ended:\n${output}`)), reject);
  });
  return {
    url: urlOf('parapet'),
    output: () => output,
    runSchedule: async () => (await fetch(urlOf('clock'))).json(),
    stop: () => child.kill('SIGKILL') && closed,
  };
}
