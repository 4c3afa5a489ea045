import type { Hono } from 'hono';
import type { Settings } from '../config/settings.ts';
import type { TempFile } from './archive-host.ts';
import { type Compressor, portableCompressor } from './compressor.ts';
import type { Db } from './db.ts';
import { type Fetcher, portableFetcher } from './fetcher.ts';
import { consoleLogger, type Logger } from './logger.ts';
import { type PasswordHasher, portableHasher } from './password-hasher.ts';

/** What a host provides to either service. */
export interface Host {
  db: Db;
  settings: Settings;
  logger: Logger;
  hasher: PasswordHasher;
  compressor: Compressor;
  fetcher: Fetcher;
  /** Without it, a large body is received in memory, and holds its place in a queue while it arrives. */
  openTempFile?: (() => Promise<TempFile>) | undefined;
  /** The limit of the JavaScript heap. With it, a report whose results would not fit is refused. */
  heapBytes?: number | undefined;
  /** While this returns true, the readiness routes answer 503. */
  isStopping?(): boolean;
}

export type HostOptions = Pick<Host, 'db' | 'settings'> & Partial<Host>;

export function withHostDefaults<Options extends HostOptions>(options: Options): Options & Host {
  return {
    ...options,
    logger: options.logger ?? consoleLogger,
    hasher: options.hasher ?? portableHasher,
    compressor: options.compressor ?? portableCompressor,
    fetcher: options.fetcher ?? portableFetcher,
  };
}

/** What the runtime knows about a request beyond its headers: the second argument of `app.fetch`. */
export interface Connection {
  remoteAddress?: string;
}

/** A Hono router: call its `fetch`, or mount it on one of your own. */
export type App = Hono<{ Bindings: Connection }>;
