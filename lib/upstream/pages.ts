import { createYielder } from '../core/time-slices.ts';
import { asObject } from '../formats/json/object.ts';
import { type Dates, datesInHeaders, datesInManifest } from './dates.ts';
import type { Listing, Query } from './listing.ts';
import { fingerprintOf, type Seen } from './seen.ts';
import type { Batch, Checkpoint } from './source.ts';

/** What is known of a page once it has been read. */
export interface Page {
  query: Query;
  /** Its objects' fingerprints, in order. */
  prints: string[];
  more?: boolean;
  next?: string;
  dates?: Dates;
  /** The server's clock. */
  time?: number;
}

export type Reading<Result> = AsyncGenerator<Batch, Result>;

/** Reads pages and hands their new objects on, always a batch behind so that the last can take the checkpoint. */
export class Pages {
  readonly #listing: Listing;
  readonly #seen: Seen;
  #checkpoint: Checkpoint;
  #held: Uint8Array[] = [];
  #hasManifest = true;

  constructor(listing: Listing, seen: Seen, checkpoint: Checkpoint) {
    this.#listing = listing;
    this.#seen = seen;
    this.#checkpoint = checkpoint;
  }

  /** Hands on what has been read, with a new checkpoint if there is one. */
  *flush(checkpoint?: Checkpoint): Generator<Batch> {
    this.#checkpoint = checkpoint ?? this.#checkpoint;
    if (checkpoint || this.#held.length > 0) yield { objects: this.#held, checkpoint: this.#checkpoint };
    this.#held = [];
  }

  async *read(query: Query): Reading<Page> {
    yield* this.flush();
    const { reply, first, rest } = await this.#listing.open(query);
    const prints: string[] = [];
    const breathe = createYielder();
    let last: Uint8Array | undefined;
    for (let objects: Uint8Array[] | undefined = first; objects; objects = (await rest?.next())?.value) {
      yield* this.flush();
      for (const object of objects) {
        const print = fingerprintOf(object);
        prints.push(print);
        if (this.#seen.add(print)) this.#held.push(object);
        last = object;
        await breathe();
      }
    }
    if (!reply) return { query, prints, more: false };

    const [more, cursor] = [reply.members.get('more'), reply.members.get('next')];
    const next =
      (typeof cursor === 'string' || typeof cursor === 'number' ? String(cursor) : '') || undefined;
    let dates = last && datesInHeaders(reply.headers);
    if (last && !dates && this.#hasManifest && query.next === undefined && next === undefined) {
      const { id } = asObject(JSON.parse(new TextDecoder().decode(last)));
      dates = datesInManifest(await this.#listing.manifest(query), prints.length, id);
      this.#hasManifest = dates !== undefined;
    }
    return {
      query,
      prints,
      more: more === undefined || more === null ? undefined : /^(true|1)$/i.test(String(more)),
      next,
      dates,
      time: Date.parse(reply.headers.get('Date') ?? '') * 1000 || undefined,
    };
  }
}
