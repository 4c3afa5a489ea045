import type { Context } from 'hono';
import type { RoundTrip } from '../db/round-trip.ts';
import { SharedReads } from '../db/shared-reads.ts';
import { createPeerOf, type Peer } from '../http/peer.ts';
import { type Connection, type Host, type HostOptions, withHostDefaults } from '../platform/host.ts';
import type { Account } from './accounts/accounts.ts';
import { Authenticator } from './accounts/authenticator.ts';
import type { Page } from './v2/pages.ts';

export type TaxiiEnv = { Bindings: Connection };
export type TaxiiContext = Context<TaxiiEnv>;

/** What every TAXII route works with. */
export interface Exchange extends Host {
  authenticator: Authenticator;
  latestVersions: SharedReads<Map<string, Page>, string>;
  peerOf(c: TaxiiContext): Peer;
  /** Undefined for a caller who sent no credentials. Wrong ones are refused. */
  callerOf(c: TaxiiContext, trip?: RoundTrip): Promise<Account | undefined>;
}

export interface TaxiiOptions extends HostOptions {
  /** Treats every caller as an administrator. Only for a socket or process that the operator alone reaches. */
  callerIsOperator?: boolean;
}

/** No stored account has this id. */
const OPERATOR: Account = {
  id: 0,
  username: 'operator',
  is_admin: true,
  permissions: {},
  max_tlp: null,
  suspended: false,
};

export function createExchange(options: TaxiiOptions): Exchange {
  const host = withHostDefaults(options);
  const authenticator = new Authenticator(host);
  const peerOfRequest = createPeerOf(host);
  const peerOf = (c: TaxiiContext): Peer => peerOfRequest(c.req.raw, c.env);
  return {
    ...host,
    authenticator,
    latestVersions: new SharedReads(),
    peerOf,
    callerOf: options.callerIsOperator
      ? async () => OPERATOR
      : (c, trip) => authenticator.identify(c.req.header('Authorization'), peerOf(c).address, trip),
  };
}
