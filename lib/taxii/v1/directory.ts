import { may, type ServiceCall } from './call.ts';
import { acceptedContent, type DataCollection } from './collections.ts';
import {
  HTTP_BINDING,
  HTTPS_BINDING,
  MESSAGE_BINDING,
  protocolBindingOf,
  SERVICES_VERSION,
} from './identifiers.ts';
import { servesCollection } from './inbox-routing.ts';
import { bindingElement, element, textElement } from './markup.ts';
import type { Reply } from './response.ts';
import type { Service, ServiceType } from './services.ts';

function addressOf({ address }: Service, baseUrl: string, protocol: string): string {
  if (!address.startsWith('/')) return address;
  if (protocol !== HTTP_BINDING && protocol !== HTTPS_BINDING) return baseUrl + address;
  return baseUrl.replace(/^\w+/, protocol === HTTPS_BINDING ? 'https' : 'http') + address;
}

/** How to reach a service, once for each of its protocols. */
function contactsOf(service: Service, baseUrl: string): string[] {
  const url = service.address.startsWith('/') ? baseUrl : service.address;
  return (service.protocolBindings ?? [protocolBindingOf(url)]).map(
    (protocol) =>
      textElement('Protocol_Binding', protocol) +
      textElement('Address', addressOf(service, baseUrl, protocol)) +
      textElement('Message_Binding', MESSAGE_BINDING) +
      (service.type === 'inbox' ? service.acceptedContent.map(bindingElement).join('') : ''),
  );
}

/** An element called `name` for each way to reach the collection through a service of this type. */
export function serviceElements(
  call: ServiceCall,
  collection: DataCollection,
  type: ServiceType,
  name: string,
): string[] {
  return call.services
    .filter((service) => service.type === type && service.available && servesCollection(service, collection))
    .filter((service) => type !== 'collection_management' || service.subscriptionSupported)
    .flatMap((service) => contactsOf(service, call.baseUrl))
    .map((contact) => element(name, {}, contact));
}

export function discover({ service: { advertisedServices }, services, baseUrl }: ServiceCall): Reply {
  const advertised =
    advertisedServices?.flatMap((wanted) => services.filter(({ id }) => id === wanted)) ?? services;
  const children = advertised.flatMap((service) => {
    const attributes = {
      service_type: service.type.toUpperCase(),
      service_version: SERVICES_VERSION,
      available: service.available,
    };
    return contactsOf(service, baseUrl).map((contact) =>
      element('Service_Instance', attributes, contact, textElement('Message', service.description)),
    );
  });
  return { name: 'Discovery_Response', children };
}

export function describeCollections(call: ServiceCall): Reply {
  const children = call.collections
    .filter((collection) => may(call, collection, 'read') || may(call, collection, 'write'))
    .map((collection) =>
      element(
        'Collection',
        { collection_name: collection.name, collection_type: collection.type, available: true },
        textElement('Description', collection.description ?? ''),
        textElement('Collection_Volume', collection.volume),
        acceptedContent(collection).map(bindingElement),
        serviceElements(call, collection, 'poll', 'Polling_Service'),
        serviceElements(call, collection, 'collection_management', 'Subscription_Service'),
        may(call, collection, 'write')
          ? serviceElements(call, collection, 'inbox', 'Receiving_Inbox_Service')
          : [],
      ),
    );
  return { name: 'Collection_Information_Response', children };
}
