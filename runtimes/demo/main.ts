import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import process from 'node:process';
import { parseArgs } from 'node:util';
import { messageOf } from '../system/errors.ts';
import { furnishExchange } from './exchange.ts';
import { choosePort, type DemoServer, launchServer } from './server.ts';
import { furnishTracker, OWNER, VIEWER } from './tracker.ts';

const USAGE =
  'Usage: npm run demo [-- --port <port>]\nThe default port is 9000, or a free one if that is taken.';

async function fillEveryTable(server: DemoServer, folder: string): Promise<string> {
  const { url, taxiiAccount } = await server.ready;
  const password = randomBytes(9).toString('hex');
  const tracker = await furnishTracker(url, password);
  await furnishExchange(url, taxiiAccount);
  await tracker.call('POST /org/intel-links', { body: { collection: 'intel', ...taxiiAccount } });
  return `
The demo is ready at ${url}/

  Owner:    ${OWNER}
  Viewer:   ${VIEWER}
  Password: ${password}

  TAXII username: ${taxiiAccount.username}
  TAXII password: ${taxiiAccount.password}

Scans can reach only this machine's loopback addresses.
The data is in ${folder}
Press Ctrl-C to stop the demo and delete it.`;
}

async function runDemo(): Promise<void> {
  const { values } = parseArgs({
    options: { port: { type: 'string' }, help: { type: 'boolean', short: 'h' } },
  });
  if (values.help) return console.log(USAGE);
  const port = await choosePort(values.port);
  // Later signals are absorbed: under npm, one Ctrl-C arrives twice.
  const interrupted = new Promise<void>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve());
  });
  const folder = await mkdtemp(join(tmpdir(), 'parapet-demo-'));
  try {
    console.log('Preparing the example engagement...');
    const server = launchServer(folder, port);
    try {
      const greeting = await Promise.race([interrupted, fillEveryTable(server, folder)]);
      if (!greeting) return;
      console.log(greeting);
      await Promise.race([interrupted, server.failure]);
    } finally {
      await server.stop();
    }
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

await runDemo().catch((error) => {
  console.error(`demo: ${messageOf(error)}`);
  process.exitCode = 1;
});
