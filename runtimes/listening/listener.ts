import type { Connection } from '../../lib/platform/host.ts';

/** PEM text. */
export interface TlsIdentity {
  cert: string;
  key: string;
}

export type Handler = (request: Request, connection: Connection) => Response | Promise<Response>;

export interface ListenOptions {
  fetch: Handler;
  hostname: string;
  port: number;
  tls: TlsIdentity | undefined;
  /** How long a client may take to send a request's head, or may pause while reading a reply. */
  idleSeconds: number;
}

export interface Listener {
  /** The port really taken, which matters when 0 was asked for. */
  port: number;
  /** Stops accepting, and resolves once the requests in flight are answered. */
  stop(): Promise<void>;
}

/** A request's line and headers. It has room for a filter of a thousand STIX ids. */
export const MAX_HEAD_BYTES = 64 * 1024;

/**
 * How long the rest of a refused body is read and thrown away. Many clients look for an answer only
 * once they have sent everything, and closing on them would show a reset in place of the refusal.
 */
export const LINGER_MS = 30_000;
