import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import process from 'node:process';
import type { Input } from '../../cli/terminal/command.ts';
import { runProgram } from '../../cli/terminal/program.ts';
import { addExampleStix } from './exchange.ts';
import { choosePort, type DemoServer, launchServer } from './server.ts';
import { addExampleEngagements, OWNER, VIEWER } from './tracker.ts';

async function fillServer(server: DemoServer, folder: string): Promise<string> {
  const { url, taxiiAccount } = await server.ready;
  const password = randomBytes(9).toString('hex');
  const tracker = await addExampleEngagements(url, password);
  await addExampleStix(url, taxiiAccount);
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

async function runDemo(input: Input): Promise<void> {
  const port = await choosePort(input.last('port'));
  // Later signals are ignored: under npm, one Ctrl-C arrives twice.
  const interrupted = new Promise<void>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve());
  });
  const folder = await mkdtemp(join(tmpdir(), 'parapet-demo-'));
  try {
    console.log('Preparing the example engagement...');
    const server = launchServer(folder, port);
    try {
      const greeting = await Promise.race([interrupted, fillServer(server, folder)]);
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

await runProgram({
  name: 'demo',
  summary: 'Run a temporary server with example data. Give options after "npm run demo --"',
  commands: [],
  defaultCommand: {
    options: { '--port <port>': 'Port to listen on (default: 9000, or a free one if that is taken)' },
    run: runDemo,
  },
});
