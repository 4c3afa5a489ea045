import type { Certificates, Fetcher } from '../platform/fetcher.ts';

/** A TAXII 2.1 collection, with or without `objects/`, or a STIX bundle. A query in the URL is kept. */
export interface Source extends Certificates {
  url: string;
  username?: string;
  password?: string;
  token?: string;
}

/** Plain JSON, and `{}` at the start. Reading on from it may repeat objects, but skips none. */
export interface Checkpoint {
  /** Everything that arrived up to this time has been read. */
  added_after?: string;
  /** Where an unfinished listing goes on. */
  next?: string;
  /** Just before the latest arrival in that listing so far. */
  newest?: string;
  /** The server's clock when that listing began. */
  began?: string;
  /** The parameters that the server does not take. */
  refused?: string[];
  /** Fingerprints of the last objects, which the next reading meets again. */
  seen?: string[];
  etag?: string;
  last_modified?: string;
}

export interface Batch {
  /** Each as the server wrote it. There are none when only the checkpoint moves. */
  objects: Uint8Array[];
  /** To be kept once these objects and all earlier ones are safe. */
  checkpoint: Checkpoint;
}

export const LIMITS = {
  /** For a reply to begin. */
  replySecs: 60,
  /** For each `paceBytes` of a body. */
  paceSecs: 30,
  paceBytes: 32 * 1024,
  /** A longer `Retry-After` is left to the caller. */
  waitSecs: 10,
  objectBytes: 64 * 1024 * 1024,
  /** Of one reply, unpacked. */
  bodyBytes: 1024 * 1024 * 1024,
  pageObjects: 200_000,
  bundleObjects: 5_000_000,
};

export type Limits = typeof LIMITS;

export interface ReadOptions {
  fetcher: Fetcher;
  signal?: AbortSignal;
  /** Ask for every version, in STIX 2.0 too, where the server allows. True unless set. */
  everyVersion?: boolean;
  limits?: Partial<Limits>;
  /** Is told before each wait that the server asks for. */
  onWait?(secs: number): void;
}

interface Circumstances {
  /** The HTTP status, if the server refused. */
  status?: number;
  /** How long the server asked to be left alone. */
  retryAfterSecs?: number;
  /** No whole answer came, or one that is not a TAXII server's. */
  isUnreachable?: boolean;
}

/** The message is for users, and holds no credential and no query. */
export class UpstreamError extends Error implements Circumstances {
  override readonly name = 'UpstreamError';
  readonly status?: number;
  readonly retryAfterSecs?: number;
  readonly isUnreachable?: boolean;

  constructor(message: string, { status, retryAfterSecs, isUnreachable }: Circumstances = {}) {
    super(message);
    this.status = status;
    this.retryAfterSecs = retryAfterSecs;
    this.isUnreachable = isUnreachable;
  }
}
