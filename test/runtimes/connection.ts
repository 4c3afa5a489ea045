import { once } from 'node:events';
import { connect } from 'node:net';

/** A bare connection, for sending a request at a pace that `fetch` does not allow. */
export async function openConnection(url: string) {
  const { hostname, port, host } = new URL(url);
  const socket = connect({ port: Number(port), host: hostname, allowHalfOpen: true });
  await once(socket, 'connect');
  socket.on('error', () => {});
  const send = (data: string | Uint8Array) =>
    new Promise<void>((resolve, reject) =>
      socket.write(data, (error) => (error ? reject(error) : resolve())),
    );

  return {
    send,
    sendHead: (request: string, ...headers: string[]) =>
      send([`${request} HTTP/1.1`, `Host: ${host}`, ...headers, '', ''].join('\r\n')),
    /** Nothing is read until this is called. */
    async receive(until: RegExp) {
      let text = '';
      for await (const chunk of socket.iterator({ destroyOnReturn: false })) {
        text += chunk;
        if (until.test(text)) break;
      }
      return text;
    },
    close: () => socket.destroy(),
  };
}
