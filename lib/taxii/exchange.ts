import type { Context } from 'hono';
import { createPeerOf, type Peer } from '../http/peer.ts';
import { type Connection, type Host, type HostOptions, withHostDefaults } from '../platform/host.ts';
import type { Account } from './accounts/accounts.ts';
import { Authenticator } from './accounts/authenticator.ts';

export type TaxiiEnv = { Bindings: Connection };
export type TaxiiContext = Context<TaxiiEnv>;

/** What every TAXII route works with. */
export interface Exchange extends Host {
  authenticator: Authenticator;
  peerOf(c: TaxiiContext): Peer;
  /** Undefined for a caller who sent no credentials. Wrong ones are refused. */
  callerOf(c: TaxiiContext): Promise<Account | undefined>;
}

export function createExchange(options: HostOptions): Exchange {
  const host = withHostDefaults(options);
  const authenticator = new Authenticator(host);
  const peerOfRequest = createPeerOf(host);
  const peerOf = (c: TaxiiContext): Peer => peerOfRequest(c.req.raw, c.env);
  return {
    ...host,
    authenticator,
    peerOf,
    callerOf: (c) => authenticator.identify(c.req.header('Authorization'), peerOf(c).address),
  };
}
