import { collectionToRead, type ServiceCall } from './call.ts';
import type { DataCollection } from './collections.ts';
import { serviceElements } from './directory.ts';
import { allowChildren, oneOf, optionalChild, optionalText, requiredAttribute } from './fields.ts';
import { readParameters } from './parameters.ts';
import type { Reply } from './response.ts';
import { badMessage, notFound, StatusError } from './status.ts';
import { findSubscriptions, type Subscription, setStatus, subscribe } from './subscription-store.ts';

const ACTIONS = ['SUBSCRIBE', 'UNSUBSCRIBE', 'PAUSE', 'RESUME', 'STATUS'] as const;
const STATUS_AFTER = { UNSUBSCRIBE: 'UNSUBSCRIBED', PAUSE: 'PAUSED', RESUME: 'ACTIVE' } as const;

export function collectionToManage(call: ServiceCall): DataCollection {
  if (!call.service.subscriptionSupported)
    throw new StatusError('DENIED', 'This service takes no subscriptions');
  return collectionToRead(call);
}

/** Performs an action, and returns the subscriptions that the response lists. */
export async function act(
  call: ServiceCall,
  collection: DataCollection,
  action: (typeof ACTIONS)[number],
  id: string | undefined,
): Promise<Subscription[]> {
  const { db, message, account, version } = call;
  if (action === 'SUBSCRIBE') {
    if (optionalChild(message, 'Push_Parameters')) {
      throw new StatusError(
        'UNSUPPORTED_PROTOCOL',
        'This server does not push content; subscribe without Push_Parameters and poll',
      );
    }
    const wanted = readParameters([optionalChild(message, 'Subscription_Parameters')], collection, version);
    return [await subscribe(call, collection, wanted)];
  }

  if (!id) {
    if (action !== 'STATUS') throw badMessage(`${action} needs a Subscription_ID`);
    return (await findSubscriptions(db, collection.id, account)).filter(
      ({ status }) => status !== 'UNSUBSCRIBED',
    );
  }
  const [found] = await findSubscriptions(db, collection.id, account, id);
  if (found && action === 'STATUS') return [found];
  if (found && found.status !== 'UNSUBSCRIBED' && action !== 'STATUS') {
    await setStatus(call, collection, id, STATUS_AFTER[action]);
    return [{ ...found, status: STATUS_AFTER[action] }];
  }
  // The standard requires success when unsubscribing from a subscription that does not exist.
  if (action !== 'UNSUBSCRIBE') throw notFound('subscription', id);
  return [found ?? { id, status: 'UNSUBSCRIBED', responseType: 'FULL', bindings: [] }];
}

export async function manageSubscription(call: ServiceCall): Promise<Reply> {
  const { message, xml } = call;
  const collection = collectionToManage(call);
  allowChildren(message, ['Subscription_ID', 'Subscription_Parameters', 'Push_Parameters']);
  const action = oneOf(requiredAttribute(message, 'action'), 'action', ACTIONS);
  const listed = await act(call, collection, action, optionalText(message, 'Subscription_ID'));
  const pollInstances = serviceElements(call, collection, 'poll', 'Poll_Instance');
  const subscriptions = listed.map(({ id, status, responseType, bindings }) =>
    xml.element(
      'Subscription',
      { status },
      xml.text('Subscription_ID', id),
      xml.element(
        'Subscription_Parameters',
        {},
        xml.text('Response_Type', responseType),
        xml.bindings(bindings),
      ),
      pollInstances,
    ),
  );
  return {
    name: 'Subscription_Management_Response',
    attributes: { collection_name: collection.name },
    children: [xml.text('Message', call.service.subscriptionMessage), ...subscriptions],
  };
}
