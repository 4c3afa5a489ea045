import { randomUUID } from 'node:crypto';
import { stix } from '../client.ts';

const id = (uuid) => `marking-definition--${uuid}`;

export const LEVELS = ['clear', 'green', 'amber', 'amber+strict', 'red'];
export const TLP1 = {
  clear: id('613f2e26-407d-48c7-9eca-b8e91df99dc9'),
  green: id('34098fce-860f-48ae-8e50-ebd3cc5e41da'),
  amber: id('f88d31f6-486f-44da-b317-01333bde0b82'),
  red: id('5e57c739-391a-4eb3-b6be-7d15ca92d5ed'),
};
export const TLP2 = {
  clear: id('94868c89-83c2-464b-929b-a1a8aa3c8487'),
  green: id('bab4a63c-aed9-4cf5-a766-dfca5abac2bb'),
  amber: id('55d920b0-5e8b-4f79-9ee9-91f868d9b421'),
  'amber+strict': id('939a9414-2ddd-4d32-a0cd-375ea402b003'),
  red: id('e828b379-4e03-4974-9ac4-e53a884c97c1'),
};

export const marked = (...refs) => stix('tool', { object_marking_refs: refs });

/** A marking under an id of the producer's own. */
export function definition(fields) {
  return {
    type: 'marking-definition',
    spec_version: '2.1',
    id: id(randomUUID()),
    created: '2020-01-01T00:00:00.000Z',
    ...fields,
  };
}

export const ownTlp = (tlp) => definition({ definition_type: 'tlp', definition: { tlp } });

/** As OpenTAXII would store it. */
export function foreignRow(
  collectionId,
  { id: objectId, type, spec_version, ...rest },
  dateAdded = '2024-01-01',
) {
  return `
    insert into opentaxii_stixobject (pk, id, collection_id, type, spec_version, date_added, version, serialized_data)
    values ('${randomUUID()}', '${objectId}', '${collectionId}', '${type}', '2.1', '${dateAdded}',
      '${rest.modified ?? rest.created}', '${JSON.stringify(rest)}');`;
}
