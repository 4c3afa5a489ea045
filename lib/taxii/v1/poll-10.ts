import { quote } from '../../core/refusal.ts';
import { addMicroseconds } from '../../formats/text/timestamp.ts';
import type { ContentBinding } from './bindings.ts';
import { collectionToRead, type ServiceCall } from './call.ts';
import { allowChildren, optionalAttribute } from './fields.ts';
import { readParameters } from './parameters.ts';
import { openResult, RANGE_NAMES, readRange, select, subscriptionToPoll } from './poll.ts';
import { polledBlocks } from './poll-response.ts';
import type { Reply } from './response.ts';
import { StatusError, unsupportedContent } from './status.ts';

/** Unlike in 1.1, a poll by subscription may have a filter of its own. Both apply. */
function narrow(subscribed: ContentBinding[], wanted: ContentBinding[]): ContentBinding[] {
  if (subscribed.length === 0) return wanted;
  if (wanted.length === 0) return subscribed;
  const both = subscribed.filter(({ binding }) => wanted.some((other) => other.binding === binding));
  if (both.length > 0) return both;
  throw unsupportedContent('The subscription has none of these content bindings', subscribed);
}

/** TAXII 1.0 has neither parts nor counts, so every block is streamed, whatever the service's part size. */
export async function pollFeed(call: ServiceCall): Promise<Reply> {
  const { message, xml } = call;
  const collection = collectionToRead(call);
  // A set keeps its senders' labels, so a client that followed it as a feed would miss blocks.
  if (collection.type === 'DATA_SET')
    throw new StatusError(
      'NOT_FOUND',
      `${quote(collection.name)} is a data set, which only TAXII 1.1 can poll`,
    );
  allowChildren(message, [...RANGE_NAMES, 'Content_Binding']);
  const range = readRange(message);
  const subscriptionId = optionalAttribute(message, 'subscription_id');
  const subscription = await subscriptionToPoll(call, collection, subscriptionId);
  const wanted = readParameters([message], collection, call.version).bindings;

  const result = await openResult(call, collection, range, narrow(subscription?.bindings ?? [], wanted));
  const { first, rest } = await polledBlocks(
    call,
    collection,
    await select(call.readsOf(collection), result),
  );
  return {
    name: 'Poll_Response',
    attributes: { feed_name: collection.name, subscription_id: subscriptionId },
    children: [
      xml.text('Inclusive_Begin_Timestamp', range.begin && addMicroseconds(range.begin, 1)),
      xml.text('Inclusive_End_Timestamp', result.completeUntil),
      first,
    ],
    rest,
  };
}
