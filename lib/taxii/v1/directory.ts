import { may, type ServiceCall } from './call.ts';
import { acceptedContent, type DataCollection } from './collections.ts';
import { HTTP_BINDING, HTTPS_BINDING, protocolBindingOf } from './identifiers.ts';
import { servesCollection } from './inbox-routing.ts';
import type { Reply } from './response.ts';
import type { Service, ServiceType } from './services.ts';
import { MESSAGE_BINDINGS } from './versions.ts';

function addressOf({ address }: Service, baseUrl: string, protocol: string): string {
  if (!address.startsWith('/')) return address;
  if (protocol !== HTTP_BINDING && protocol !== HTTPS_BINDING) return baseUrl + address;
  return baseUrl.replace(/^\w+/, protocol === HTTPS_BINDING ? 'https' : 'http') + address;
}

/** How to reach a service, once for each of its protocols. */
function contactsOf({ baseUrl, version, xml }: ServiceCall, service: Service): string[] {
  // The caller's own comes first, for a client that takes the first.
  const messageBindings = [...new Set([version.messageBinding, ...MESSAGE_BINDINGS])];
  const url = service.address.startsWith('/') ? baseUrl : service.address;
  return (service.protocolBindings ?? [protocolBindingOf(url)]).map(
    (protocol) =>
      xml.text('Protocol_Binding', protocol) +
      xml.text('Address', addressOf(service, baseUrl, protocol)) +
      messageBindings.map((id) => xml.text('Message_Binding', id)).join('') +
      (service.type === 'inbox' ? xml.bindings(service.acceptedContent) : ''),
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
    .flatMap((service) => contactsOf(call, service))
    .map((contact) => call.xml.element(name, {}, contact));
}

export function discover(call: ServiceCall): Reply {
  const { services, version, xml } = call;
  const advertised =
    call.service.advertisedServices?.flatMap((wanted) => services.filter(({ id }) => id === wanted)) ??
    services;
  const children = advertised.flatMap((service) => {
    const attributes = {
      service_type:
        service.type === 'collection_management' ? version.managementType : service.type.toUpperCase(),
      service_version: version.services,
      available: service.available,
    };
    return contactsOf(call, service).map((contact) =>
      xml.element('Service_Instance', attributes, contact, xml.text('Message', service.description)),
    );
  });
  return { name: 'Discovery_Response', children };
}

export function usableCollections(call: ServiceCall): DataCollection[] {
  return call.collections.filter(
    (collection) => may(call, collection, 'read') || may(call, collection, 'write'),
  );
}

export function describeCollections(call: ServiceCall): Reply {
  const { xml } = call;
  const children = usableCollections(call).map((collection) =>
    xml.element(
      'Collection',
      { collection_name: collection.name, collection_type: collection.type, available: true },
      xml.text('Description', collection.description ?? ''),
      xml.text('Collection_Volume', collection.volume),
      xml.bindings(acceptedContent(collection)),
      serviceElements(call, collection, 'poll', 'Polling_Service'),
      serviceElements(call, collection, 'collection_management', 'Subscription_Service'),
      may(call, collection, 'write')
        ? serviceElements(call, collection, 'inbox', 'Receiving_Inbox_Service')
        : [],
    ),
  );
  return { name: 'Collection_Information_Response', children };
}
