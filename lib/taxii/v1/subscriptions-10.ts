import type { ServiceCall } from './call.ts';
import { serviceElements } from './directory.ts';
import { allowChildren, oneOf, optionalAttribute, requiredAttribute } from './fields.ts';
import type { Reply } from './response.ts';
import { badMessage, notFound } from './status.ts';
import { act, collectionToManage } from './subscriptions.ts';

const ACTIONS = ['SUBSCRIBE', 'UNSUBSCRIBE', 'STATUS'] as const;

export async function manageFeedSubscription(call: ServiceCall): Promise<Reply> {
  const { message, xml } = call;
  const collection = collectionToManage(call);
  allowChildren(message, ['Push_Parameters']);
  const action = oneOf(requiredAttribute(message, 'action'), 'action', ACTIONS);
  const wantedId = optionalAttribute(message, 'subscription_id');
  if (action === 'UNSUBSCRIBE' && !wantedId)
    throw badMessage('UNSUBSCRIBE needs the attribute subscription_id');

  const pollInstances =
    action === 'UNSUBSCRIBE' ? [] : serviceElements(call, collection, 'poll', 'Poll_Instance');
  const subscriptions = (await act(call, collection, action, wantedId)).map(({ id, status }) => {
    // TAXII 1.0 shows no state, so an ended subscription would look like a live one.
    if (action === 'STATUS' && status === 'UNSUBSCRIBED') throw notFound('subscription', id);
    return xml.element('Subscription', { subscription_id: id }, pollInstances);
  });
  return {
    name: 'Subscription_Management_Response',
    attributes: { feed_name: collection.name },
    children: [xml.text('Message', call.service.subscriptionMessage), ...subscriptions],
  };
}
