import { connect, isIP, type Socket } from 'node:net';
import { connect as connectSecurely } from 'node:tls';

export interface Reply {
  status: number;
  head: string;
  body: Buffer;
}

/**
 * One keep-alive HTTP/1.1 connection, one request at a time. The client shares the processor with
 * the server that it measures, so it does far less than `fetch` or `node:http`.
 */
export class Connection {
  readonly #url: URL;
  readonly #headers: string;
  #socket: Socket | undefined;
  #unread: Buffer = Buffer.alloc(0);
  #chunks: AsyncIterator<Buffer> | undefined;

  constructor(url: string, headers: Record<string, string>) {
    this.#url = new URL(url);
    this.#headers = Object.entries({ Host: this.#url.host, ...headers })
      .map(([name, value]) => `${name}: ${value}\r\n`)
      .join('');
  }

  async request(method: string, path: string, body?: Buffer, moreHeaders = ''): Promise<Reply> {
    const socket = this.#open();
    const length =
      body && !moreHeaders.includes('Transfer-Encoding') ? `Content-Length: ${body.length}\r\n` : '';
    socket.write(`${method} ${path} HTTP/1.1\r\n${this.#headers}${moreHeaders}${length}\r\n`);
    if (body) socket.write(body);

    const head = await this.#readUntil('\r\n\r\n');
    const parts: Buffer[] = [];
    if (/^transfer-encoding: *chunked/im.test(head)) {
      for (let size = -1; size !== 0; ) {
        size = Number.parseInt(await this.#readUntil('\r\n'), 16);
        await this.#readInto(parts, size);
        await this.#readUntil('\r\n');
      }
    } else {
      await this.#readInto(parts, Number(/^content-length: *(\d+)/im.exec(head)?.[1] ?? 0));
    }
    if (/^connection: *close/im.test(head)) this.close();
    return {
      status: Number(head.slice(9, 12)),
      head,
      body: parts.length === 1 ? parts[0] : Buffer.concat(parts),
    };
  }

  close() {
    this.#socket?.destroy();
  }

  #open() {
    if (!this.#socket?.writable) {
      const { hostname: host, port, protocol } = this.#url;
      this.#socket =
        protocol === 'https:'
          ? connectSecurely({ host, port: Number(port || 443), servername: isIP(host) ? undefined : host })
          : connect({ host, port: Number(port || 80) });
      this.#socket.setNoDelay();
      this.#chunks = this.#socket[Symbol.asyncIterator]();
    }
    return this.#socket;
  }

  async #receive() {
    const next = await this.#chunks?.next();
    if (!next || next.done) throw new Error('The server closed the connection before it had answered');
    this.#unread = this.#unread.length ? Buffer.concat([this.#unread, next.value]) : next.value;
  }

  async #readUntil(mark: string) {
    while (!this.#unread.includes(mark)) await this.#receive();
    const end = this.#unread.indexOf(mark);
    const text = this.#unread.toString('latin1', 0, end);
    this.#unread = this.#unread.subarray(end + mark.length);
    return text;
  }

  async #readInto(parts: Buffer[], size: number) {
    for (let missing = size; missing > 0; ) {
      if (this.#unread.length === 0) await this.#receive();
      const part = this.#unread.subarray(0, missing);
      this.#unread = this.#unread.subarray(part.length);
      missing -= part.length;
      parts.push(part);
    }
  }
}

export function headerOf(reply: Reply, name: string) {
  return new RegExp(`^${name}: *(.*)`, 'im').exec(reply.head)?.[1];
}

/** The body of a reply that must have this status. */
export function jsonOf(reply: Reply, status = 200) {
  if (reply.status !== status)
    throw new Error(`Expected status ${status}, not ${reply.status}: ${reply.body.subarray(0, 500)}`);
  return JSON.parse(reply.body.toString());
}
