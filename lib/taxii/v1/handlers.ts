import { quote } from '../../core/refusal.ts';
import type { ServiceCall } from './call.ts';
import { describeCollections, discover } from './directory.ts';
import { describeFeeds } from './directory-10.ts';
import { receive } from './inbox.ts';
import { fulfil, poll } from './poll.ts';
import { pollFeed } from './poll-10.ts';
import type { Reply } from './response.ts';
import type { ServiceType } from './services.ts';
import { badMessage } from './status.ts';
import { manageSubscription } from './subscriptions.ts';
import { manageFeedSubscription } from './subscriptions-10.ts';
import { TAXII_10 } from './versions.ts';

type Handlers = Record<ServiceType, Record<string, (call: ServiceCall) => Reply | Promise<Reply>>>;

const HANDLERS_11: Handlers = {
  discovery: { Discovery_Request: discover },
  collection_management: {
    Collection_Information_Request: describeCollections,
    Subscription_Management_Request: manageSubscription,
  },
  poll: { Poll_Request: poll, Poll_Fulfillment: fulfil },
  inbox: { Inbox_Message: receive },
};

const HANDLERS_10: Handlers = {
  ...HANDLERS_11,
  collection_management: {
    Feed_Information_Request: describeFeeds,
    Subscription_Management_Request: manageFeedSubscription,
  },
  poll: { Poll_Request: pollFeed },
};

export function dispatch(call: ServiceCall): Reply | Promise<Reply> {
  const handlers = (call.version === TAXII_10 ? HANDLERS_10 : HANDLERS_11)[call.service.type];
  const { name } = call.message;
  const handler = Object.hasOwn(handlers, name) ? handlers[name] : undefined;
  if (handler) return handler(call);
  const taken = Object.keys(handlers).join(' and ');
  throw badMessage(`This service takes ${taken} in ${call.version.name}, not ${quote(name)}`);
}
