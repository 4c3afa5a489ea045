import type { Context } from 'hono';
import { routePath } from 'hono/route';
import { createPeerOf, type Peer } from '../http/peer.ts';
import type { Requester } from '../http/work-queues.ts';
import { type Connection, type Host, type HostOptions, withHostDefaults } from '../platform/host.ts';
import type { Account } from './accounts/accounts.ts';
import { Authenticator } from './accounts/authenticator.ts';
import { type Activity, activityOf } from './audit/activity.ts';
import { toActor } from './audit/record.ts';
import type { Actor, AuditedProtocol } from './audit/replies.ts';
import { basicNameIn, credentialOf, isRefusedSignIn } from './audit/sign-ins.ts';

export type TaxiiEnv = { Bindings: Connection };
export type TaxiiContext = Context<TaxiiEnv>;

/** What every TAXII route works with. */
export interface Exchange extends Host {
  authenticator: Authenticator;
  activity: Activity;
  /** The authenticated account of each request that may change something, for the audit trail. */
  changeAuthors: WeakMap<TaxiiContext, Account | undefined>;
  peerOf(c: TaxiiContext): Peer;
  /** Undefined for a caller who sent no credentials. Wrong ones are refused. */
  callerOf(c: TaxiiContext): Promise<Account | undefined>;
  /** The caller, as the audit trail names it. */
  actorOf(c: TaxiiContext, account: Account | undefined): Actor;
  /** The caller, as the work queues know it. */
  requesterOf(c: TaxiiContext, account: Account | undefined): Requester;
}

export interface TaxiiOptions extends HostOptions {
  /** Treats every caller as an administrator. Only for a socket or process that the operator alone reaches. */
  callerIsOperator?: boolean;
}

/** No stored account has this id. */
export const OPERATOR: Account = {
  id: 0,
  username: 'operator',
  is_admin: true,
  permissions: {},
  max_tlp: null,
  suspended: false,
};

function protocolOf(c: TaxiiContext): AuditedProtocol {
  const route = routePath(c);
  if (route.includes('/taxii2')) return 'taxii2';
  return route.includes('/management') ? 'management' : 'taxii1';
}

export function createExchange(options: TaxiiOptions): Exchange {
  const host = withHostDefaults(options);
  const authenticator = new Authenticator(host);
  const peerOfRequest = createPeerOf(host);
  const peers = new WeakMap<TaxiiContext, Peer>();
  const peerOf = (c: TaxiiContext): Peer => {
    const peer = peers.get(c) ?? peerOfRequest(c.req.raw, c.env);
    peers.set(c, peer);
    return peer;
  };
  const activity = activityOf(host.db);
  const changeAuthors = new WeakMap<TaxiiContext, Account | undefined>();
  const actorOf = (c: TaxiiContext, account: Account | undefined): Actor =>
    toActor(account, options.callerIsOperator ? null : peerOf(c).address, protocolOf(c));

  async function identify(c: TaxiiContext): Promise<Account | undefined> {
    const authorization = c.req.header('Authorization') ?? '';
    try {
      const account = await authenticator.identify(authorization, peerOf(c).address);
      if (account) activity.noteUse(actorOf(c, account), credentialOf(account, authorization));
      return account;
    } catch (error) {
      if (isRefusedSignIn(error)) activity.countFailure(actorOf(c, undefined), basicNameIn(authorization));
      throw error;
    }
  }

  async function callerOf(c: TaxiiContext): Promise<Account | undefined> {
    const caller = options.callerIsOperator ? OPERATOR : await identify(c);
    if (c.req.method !== 'GET') changeAuthors.set(c, caller);
    return caller;
  }

  return {
    ...host,
    authenticator,
    activity,
    changeAuthors,
    peerOf,
    callerOf,
    actorOf,
    requesterOf: (c, account) => ({
      name: account ? `account ${account.id}` : `address ${peerOf(c).address}`,
      request: c.req.raw,
    }),
  };
}
