import { messageOf } from '../core/errors.ts';
import { BundleReader } from '../formats/json/bundle-reader.ts';
import { asObject, type JsonObject } from '../formats/json/object.ts';
import { bodyOf, type Chunks, prefixed, take } from './body.ts';
import { type Limits, UpstreamError } from './source.ts';

const BATCH_OBJECTS = 1000;
const BATCH_BYTES = 4 * 1024 * 1024;
/** Wider than a post's, so that an object beyond those is refused alone and the others are still read. */
const JSON_BOUNDS = { depth: 10_000, numberLength: 1_000_000 };

/** Groups objects into batches that one short transaction can store. */
export async function* inBatches(groups: AsyncIterable<Uint8Array[]>): AsyncGenerator<Uint8Array[]> {
  let [batch, bytes]: [Uint8Array[], number] = [[], 0];
  for await (const objects of groups) {
    for (const object of objects) {
      if (batch.length === BATCH_OBJECTS || (batch.length > 0 && bytes + object.length > BATCH_BYTES)) {
        yield batch;
        [batch, bytes] = [[], 0];
      }
      batch.push(object);
      bytes += object.length;
    }
  }
  if (batch.length > 0) yield batch;
}

/** A server's answer whose body is still to be read. Close it when done. */
export class Reply {
  readonly status: number;
  readonly headers: Headers;
  /** Where it came from, after any redirects. */
  readonly url: URL;
  readonly close: () => void;
  /** The envelope's `more` and `next`, once its objects have been read. */
  members: ReadonlyMap<string, unknown> = new Map();
  readonly #limits: Limits;
  readonly #clean: (text: string) => string;
  #body: Chunks;

  constructor(
    response: Response,
    url: URL,
    limits: Limits,
    clean: (text: string) => string,
    close: () => void,
  ) {
    this.status = response.status;
    this.headers = response.headers;
    this.url = url;
    this.close = close;
    this.#limits = limits;
    this.#clean = clean;
    this.#body = bodyOf(response, url.host, limits);
  }

  /** The body if it is one JSON object of under `maxBytes`. It can still be read afterwards. */
  async peekJson(maxBytes: number): Promise<JsonObject | undefined> {
    const head = await this.#peek(maxBytes);
    try {
      return head.length < maxBytes ? asObject(JSON.parse(new TextDecoder().decode(head))) : undefined;
    } catch {
      return undefined;
    }
  }

  /** Judged by the content, since servers label JSON in every way. */
  async refuseWebPage(): Promise<void> {
    if (!/^\s*</.test(new TextDecoder().decode((await this.#peek(64)).subarray(0, 1024)))) return;
    throw new UpstreamError(
      `${this.url.host} answered with a web page or XML, perhaps a sign-in page; check the URL and the credentials`,
      { isUnreachable: true },
    );
  }

  async *objects(maxObjects: number): AsyncGenerator<Uint8Array[]> {
    const what = `The answer from ${this.url.host}`;
    const reader = new BundleReader(what, this.#limits.objectBytes);
    this.members = reader.members;
    let count = 0;
    try {
      if (this.status === 204) return;
      await this.refuseWebPage();
      for await (const objects of reader.read(this.#body, JSON_BOUNDS)) {
        count += objects.length;
        if (count > maxObjects) throw new UpstreamError(`${what} holds more than ${maxObjects} objects`);
        yield objects;
      }
    } catch (error) {
      throw error instanceof UpstreamError ? error : new UpstreamError(this.#clean(messageOf(error)));
    } finally {
      this.close();
    }
  }

  async #peek(bytes: number): Promise<Uint8Array> {
    const head = await take(this.#body, bytes);
    this.#body = prefixed(head, this.#body);
    return head;
  }
}
