import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import process from 'node:process';
import { fileURLToPath } from 'node:url';
import { stringify } from 'smol-toml';

const PROGRAM = fileURLToPath(new URL('../../dist/parapet.js', import.meta.url));
const LOOPBACK = '127.0.0.1';
const USUAL_PORT = 9000;
const SETTING_VARIABLE = /^(SVC_|DATABASE_URL$|RUST_LOG$)/i;
const BANNER = /listening on (\S+)\n.*TAXII username: (\S+)\n\s*TAXII password: (\S+)\n/s;

export interface DemoServer {
  ready: Promise<{ url: string; taxiiAccount: { username: string; password: string } }>;
  /** Rejects when the server ends, with what it logged. */
  failure: Promise<never>;
  stop(): Promise<void>;
}

export async function choosePort(asked: string | undefined): Promise<number> {
  if (asked !== undefined) {
    if (/^\d+$/.test(asked) && Number(asked) <= 65535) return Number(asked);
    throw new Error(`--port must be a number from 0 to 65535, not ${JSON.stringify(asked)}`);
  }
  const probe = createServer().listen(USUAL_PORT, LOOPBACK);
  try {
    await once(probe, 'listening');
  } catch {
    return 0;
  }
  await once(probe.close(), 'close');
  return USUAL_PORT;
}

/** Runs the built server inside `folder`, without the user's own settings. */
export function launchServer(folder: string, port: number): DemoServer {
  const config = join(folder, 'parapet.toml');
  // subfinder asks outside services, which scan.allow cannot confine.
  const scan = { allow: ['127.0.0.0/8', '::1'], subfinder: 'subfinder-is-off-in-the-demo' };
  writeFileSync(config, stringify({ bind_address: LOOPBACK, port, data_dir: join(folder, 'data'), scan }));
  const inherited = Object.entries(process.env).filter(([name]) => !SETTING_VARIABLE.test(name));
  const child = spawn(process.execPath, [PROGRAM, 'serve', '--config', config], {
    cwd: folder,
    env: { ...Object.fromEntries(inherited), SVC_LOG: 'warn' },
    stdio: ['ignore', 'pipe', 'pipe'],
  });

  let log = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    log += text;
  });
  const closed = once(child, 'close');
  const failure = closed.then(() => Promise.reject(new Error(`the server stopped\n${log}`.trim())));
  const announced: DemoServer['ready'] = new Promise((resolve) => {
    let printed = '';
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      printed += text;
      const [, url, username, password] = BANNER.exec(printed) ?? [];
      if (url && username && password) resolve({ url, taxiiAccount: { username, password } });
    });
  });
  return {
    ready: Promise.race([announced, failure]),
    failure,
    async stop() {
      child.kill('SIGTERM');
      await closed;
    },
  };
}
