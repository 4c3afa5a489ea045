import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';

/** A way to the PostgreSQL at `databaseUrl` that a test can break. With `path` it is a Unix socket. */
export async function proxyTo(databaseUrl: string, path?: string) {
  const target = new URL(databaseUrl);
  const sockets = new Set<Socket>();
  let isSilent = false;
  const server = createServer((near) => {
    const far = connect(Number(target.port || 5432), target.hostname);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from.setNoDelay());
      from.on('data', (chunk) => to.write(chunk)).on('error', () => {});
      from.on('close', () => {
        sockets.delete(from);
        if (!isSilent) to.end();
      });
      if (isSilent) from.pause();
    }
  });
  let port = 0;
  async function open() {
    await once(path ? server.listen(path) : server.listen(port, '127.0.0.1'), 'listening');
    port = server.address().port;
  }
  await open();
  return {
    url: Object.assign(new URL(databaseUrl), { host: `127.0.0.1:${port ?? 5432}` }).href,
    open,
    /** Passes nothing on and closes nothing, as a machine without power does. */
    silence() {
      isSilent = true;
      for (const socket of sockets) socket.pause();
    },
    resume() {
      isSilent = false;
      for (const socket of sockets) socket.resume();
    },
    /** Also removes a Unix socket's file. */
    async close() {
      for (const socket of sockets) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
