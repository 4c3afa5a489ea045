// The panel and the CLI import this file, so it holds no server code.

export const DEFAULT_INTERVAL_SECS = 3600;
export const MAX_INTERVAL_SECS = 31 * 86_400;

/** What a feed may be given to reach its source. The last three are PEM text. */
export const FEED_CREDENTIALS = [
  'username',
  'password',
  'token',
  'ca_certificate',
  'client_certificate',
  'client_key',
] as const;

export type FeedCredential = (typeof FEED_CREDENTIALS)[number];

/** Null removes a credential. */
export interface NewFeed extends Partial<Record<FeedCredential, string | null>> {
  url: string;
  /** The UUID, alias or title of a local TAXII 2 collection. */
  collection: string;
  interval_secs?: number;
  paused?: boolean;
}

export type FeedChanges = Partial<NewFeed>;

export interface Feed {
  id: number;
  /** Without credentials: a query value that may be secret shows as `***`. */
  url: string;
  /** The local collection's UUID. */
  collection: string;
  collection_title: string;
  interval_secs: number;
  paused: boolean;
  /** Those that are set. Their values are never sent. */
  credentials: FeedCredential[];
  /** A feed that is due counts as `running`. Between runs it is `waiting`, or `failing` if the last one failed. */
  status: 'running' | 'waiting' | 'failing' | 'paused';
  created_at: string;
  /** Null while it is paused or running. */
  next_run_at: string | null;
  last_attempt_at: string | null;
  /** When a run last reached the end of the source. */
  last_success_at: string | null;
  /** Why the last run failed. A success clears it. */
  last_error: string | null;
  /** Runs that have failed in a row. */
  failures: number;
  /** Object versions, over all runs. One that is refused again counts once. */
  stored: number;
  unchanged: number;
  refused: number;
}

export interface FeedRefusal {
  at: string;
  /** Empty if the object has none. */
  object_id: string;
  version: string;
  reason: string;
}

export interface FeedWithRefusals extends Feed {
  /** The latest, newest first. */
  refusals: FeedRefusal[];
}
