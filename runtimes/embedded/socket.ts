import { Buffer } from 'node:buffer';
import { Duplex } from 'node:stream';
import postgres from 'postgres';
import { driverOptions } from '../../lib/db/driver-options.ts';
import { setMaxSilence } from '../../lib/db/silence.ts';
import type { Db } from '../../lib/platform/db.ts';

/** Hands whole protocol messages to PGlite, which may keep them, and gives its reply. */
export type SendMessages = (messages: Uint8Array<ArrayBuffer>) => Promise<Uint8Array>;

const TERMINATE = 'X'.charCodeAt(0);

/** Holds back the end of a write that stops inside a message: PGlite would take it for a lost client. */
export class MessageFramer {
  #chunks: Uint8Array[] = [];
  #size = 0;
  #needed = 0;

  /** The messages that this chunk completes, in a buffer of their own. */
  push(chunk: Uint8Array): Uint8Array<ArrayBuffer> {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    if (this.#size < this.#needed) return new Uint8Array(0);

    const bytes = new Uint8Array(this.#size);
    let filled = 0;
    for (const part of this.#chunks) {
      bytes.set(part, filled);
      filled += part.length;
    }
    const view = new DataView(bytes.buffer);
    let end = 0;
    this.#needed = 0;
    // Terminate would shut PGlite down, and nothing follows it.
    while (end + 5 <= bytes.length && bytes[end] !== TERMINATE) {
      // The startup message has no type byte, and so begins with a zero.
      const length = bytes[end] === 0 ? view.getUint32(end) : 1 + view.getUint32(end + 1);
      if (end + length > bytes.length) {
        this.#needed = length;
        break;
      }
      end += length;
    }
    this.#chunks = [bytes.slice(end)];
    this.#size -= end;
    return bytes.subarray(0, end);
  }
}

function createSocket(exchange: SendMessages): Duplex {
  const framer = new MessageFramer();
  return new Duplex({
    read() {},
    write(chunk: Uint8Array, _encoding, done) {
      const messages = framer.push(chunk);
      if (messages.length === 0) return done();
      exchange(messages).then((reply) => {
        if (reply.length > 0) this.push(Buffer.from(reply.buffer, reply.byteOffset, reply.length));
        done();
      }, done);
    },
    final(done) {
      this.push(null);
      done();
    },
  });
}

/** A `postgres` pool whose one connection leads to PGlite. */
export function poolOver(exchange: SendMessages, prepare: boolean, maxWaitSeconds = 0): Db {
  const db = postgres({
    ...driverOptions,
    socket: () => createSocket(exchange),
    prepare,
    max: 1,
    queue_timeout: maxWaitSeconds,
    max_lifetime: null,
    // Stated, or the driver would take them from PG* variables meant for another database.
    host: 'embedded',
    user: 'postgres',
    database: 'postgres',
    ssl: false,
    idle_timeout: 0,
  });
  setMaxSilence(db, 0);
  return db;
}
