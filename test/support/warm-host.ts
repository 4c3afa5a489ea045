import { join } from 'node:path';
import { deserialize } from 'node:v8';
import { copyEmptyDatabase } from './databases.ts';
import { scratchFolder } from './paths.ts';
import { runtime, spawnProgram } from './program.ts';

export type WarmHost = Awaited<ReturnType<typeof startHost>>;

// Test files share their worker's modules, so these outlive a file. The host ends with the worker.
const idleHosts = new Map<string, WarmHost[]>();

async function startHost() {
  const program = spawnProgram([], { program: 'warm-host', optimise: true });
  const [, port] = await program.waitFor(/control port (\d+)\n/);
  let dataDir: string | undefined;

  async function ask(name: string, fields = {}) {
    const response = await fetch(`http://127.0.0.1:${port}/${name}`, {
      method: 'POST',
      headers: { Connection: 'close' },
      body: JSON.stringify(fields),
    });
    if (!response.ok) throw new Error(await response.text());
    const bytes = Buffer.from(await response.arrayBuffer());
    return bytes.length > 0 ? deserialize(bytes) : undefined;
  }

  const host = {
    program,
    async emptyDatabase() {
      if (!dataDir) {
        dataDir = scratchFolder();
        await copyEmptyDatabase(dataDir);
      }
      await ask('empty', { folder: join(dataDir, 'database') });
    },
    sql: (text: string) => ask('sql', { text }),
    start: (flags: object) => ask('start', { flags }),
    stop: () => ask('stop'),
    release() {
      program.clearOutput();
      idleHosts.set(runtime, [host, ...(idleHosts.get(runtime) ?? [])]);
    },
  };
  return host;
}

/** A process that has served before, if one is free. It holds one server at a time. */
export async function borrowWarmHost(): Promise<WarmHost> {
  return idleHosts.get(runtime)?.shift() ?? startHost();
}
