import { joinObjects } from '../formats/json/bundle-reader.ts';
import type { Bundle } from './bundle-survey.ts';
import { ApiError } from './http.ts';
import type { Destination } from './taxii2.ts';

/** Small envelopes keep memory low on both sides, and do not block other writers for long. */
const ENVELOPE_BYTES = 4 * 1024 * 1024;
const ENVELOPE_OBJECTS = 5000;
const [OPEN, CLOSE] = ['{"objects":[', ']}'];

export interface Failure {
  file: string;
  /** The object's id, where the server could tell it. */
  id?: string;
  message: string;
}

interface Placed {
  object: Uint8Array;
  /** Its index in its file. */
  place: number;
}

/** Sends objects to a collection in envelopes that the server accepts, and counts the outcome. */
export class Uploader {
  stored = 0;
  failed = 0;
  /** Taken by a server that stores them later. */
  pending = 0;
  readonly #destination: Destination;
  readonly #onFailure: (failure: Failure) => void;
  #maxBytes = Number.POSITIVE_INFINITY;
  #fullBytes = ENVELOPE_BYTES;

  constructor(destination: Destination, onFailure: (failure: Failure) => void) {
    this.#destination = destination;
    this.#onFailure = onFailure;
  }

  async learnLimit(): Promise<void> {
    try {
      this.#maxBytes = Number((await this.#destination.root()).max_content_length) || this.#maxBytes;
      this.#fullBytes = Math.min(ENVELOPE_BYTES, this.#maxBytes);
    } catch (error) {
      // Anyone may write to some collections whose root they may not see.
      if (!(error instanceof ApiError && [401, 403, 404].includes(error.status))) throw error;
    }
  }

  /**
   * Yields after each envelope. All marking definitions go first, since an object whose marking is not
   * yet defined is hidden from limited readers, or refused.
   */
  async *upload(bundles: readonly Bundle[]): AsyncGenerator<void> {
    for (const bundle of bundles) if (bundle.markings.size > 0) yield* this.#uploadPart(bundle, true);
    for (const bundle of bundles) yield* this.#uploadPart(bundle, false);
  }

  async *#uploadPart({ name, read, markings }: Bundle, wantsMarkings: boolean): AsyncGenerator<void> {
    let batch: Placed[] = [];
    let [bytes, place] = [0, -1];
    for await (const objects of read()) {
      for (const object of objects) {
        if (markings.has(++place) !== wantsMarkings) continue;
        const size = OPEN.length + bytes + object.length + CLOSE.length;
        if (size > this.#fullBytes || batch.length === ENVELOPE_OBJECTS) {
          yield await this.#send(name, batch);
          [bytes, batch] = [0, []];
        }
        // Markings are copied, because they are far apart and a view would keep its whole chunk in memory.
        batch.push({ object: wantsMarkings ? new Uint8Array(object) : object, place });
        bytes += object.length + 1;
      }
    }
    yield await this.#send(name, batch);
  }

  async #send(file: string, objects: Placed[]): Promise<void> {
    if (objects.length === 0) return;
    const envelope = joinObjects(
      OPEN,
      objects.map(({ object }) => object),
      ',',
      CLOSE,
    );
    const list = (message: string, id?: string): void =>
      this.#onFailure({
        file,
        id: id || undefined,
        message: message.replace(/objects\[(\d+)\]:/g, (_, at) => `objects[${objects[at]?.place ?? at}]:`),
      });
    try {
      if (envelope.length > this.#maxBytes)
        throw new ApiError(413, `it is larger than the server's limit of ${this.#maxBytes} bytes`);
      const status = await this.#destination.addObjects(envelope);
      this.stored += status.success_count;
      this.failed += status.failure_count;
      this.pending += status.pending_count ?? 0;
      for (const { id, message = 'refused' } of status.failures ?? []) list(message, id);
    } catch (error) {
      if (!(error instanceof ApiError) || (error.status !== 413 && error.status !== 422)) throw error;
      if (error.status === 413 && objects.length > 1) {
        // A proxy may allow less than the server says.
        const half = Math.ceil(objects.length / 2);
        this.#fullBytes = Math.min(this.#fullBytes, envelope.length / 2);
        await this.#send(file, objects.slice(0, half));
        return this.#send(file, objects.slice(half));
      }
      this.failed += objects.length;
      list(error.status === 413 ? `objects[0]: ${error.message}` : error.message);
    }
  }
}
