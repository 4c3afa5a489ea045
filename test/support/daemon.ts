import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

const START_MS = 120_000;
const STARTS = 3;
// The test holds standard input open, so the program ends with the test however that ends.
const TIED_TO_INPUT = 'exec 3<&0; (read -r _ <&3; kill -9 $$) >/dev/null 2>&1 & exec "$@"';

export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

interface Daemon {
  portCount: number;
  command(ports: number[]): string[];
  /** Rejects until the program serves. */
  probe(ports: number[]): Promise<unknown>;
}

/** Starts an installed program on free ports, and again on others if someone took one first. */
export async function startDaemon(daemon: Daemon, startsLeft = STARTS) {
  const ports = await freePorts(daemon.portCount);
  const command = daemon.command(ports);
  const child = spawn('sh', ['-c', TIED_TO_INPUT, 'sh', ...command]);
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  let ended = false;
  const closed = once(child, 'close').then(() => (ended = true));
  async function stop(): Promise<void> {
    child.kill('SIGKILL');
    await closed;
  }

  for (const deadline = Date.now() + START_MS; ; await sleep(100)) {
    try {
      await daemon.probe(ports);
      return { ports, stop };
    } catch (error) {
      if (ended && startsLeft > 1) return startDaemon(daemon, startsLeft - 1);
      if (!ended && Date.now() < deadline) continue;
      await stop();
      throw new Error(`${command[0]} did not start: ${error}\n${output.slice(-4000)}`);
    }
  }
}
