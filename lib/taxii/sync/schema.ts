import { z } from 'zod';
import { integer, line, text, word } from '../../formats/input/fields.ts';
import * as fields from '../accounts/fields.ts';
import { TLP_NAMES, tlpNameOf } from '../tlp/levels.ts';
import { MAX_INTEGER, SERVICE_TYPES } from '../v1/services.ts';

const MAX_SERVICE_ID_LENGTH = 150;
const MAX_BINDING_LENGTH = 300;
const MAX_ADDRESS_LENGTH = 2000;

/** A key left blank counts as absent. */
function optional<Output>(schema: z.ZodType<Output>): z.ZodType<Output | undefined> {
  return schema.nullish().transform((value) => value ?? undefined);
}

function listOf<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return optional(z.array(item)).transform((items) => items ?? []);
}

const truth = optional(
  z.stringbool({
    truthy: ['true', 'yes', 'on'],
    falsy: ['false', 'no', 'off'],
    error: 'must be true or false',
  }),
);
const serviceId = line(MAX_SERVICE_ID_LENGTH);
const collectionName = line(fields.MAX_COLLECTION_NAME_LENGTH);
const prose = optional(text(fields.MAX_DESCRIPTION_LENGTH));
const bindingId = line(MAX_BINDING_LENGTH);
const limit = optional(
  integer(-1, MAX_INTEGER).refine((value) => value !== 0, 'must be at least 1, or -1 for no limit'),
);
const address = optional(
  line(MAX_ADDRESS_LENGTH).regex(
    /^(https?:\/\/\S+|(?!.*\/\/|(.*\/)?\.\.?(\/|$))[^\s?#\\]+)$/i,
    'must be a path such as /services/poll, with no space, query or dot segment, or a full URL',
  ),
);
const supportedContent = listOf(
  z.preprocess(
    (item) => (typeof item === 'string' ? { binding: item } : item),
    z.strictObject({ binding: bindingId, subtypes: listOf(bindingId) }),
  ),
);

const serviceKeys = {
  path: address,
  address,
  description: prose,
  available: truth,
  authentication_required: truth,
  protocol_bindings: optional(z.array(bindingId)),
  advertised_services: optional(z.array(serviceId)),
  accept_all_content: truth,
  supported_content: optional(supportedContent),
  destination_collection_required: truth,
  destination_collections: optional(z.array(collectionName)),
  subscription_required: truth,
  max_result_size: limit,
  max_result_count: limit,
  subscription_supported: truth,
  subscription_message: prose,
};
const properties = z.strictObject(serviceKeys).partial();

const service = z.strictObject({
  id: serviceId,
  type: word(SERVICE_TYPES),
  properties: optional(properties),
  ...properties.shape,
});

const collection = z.strictObject({
  // OpenTAXII allows an id here. The name is what identifies a collection.
  id: z.unknown().optional(),
  name: collectionName,
  description: prose,
  type: optional(word(['data_feed', 'data_set'])),
  available: truth,
  accept_all_content: truth,
  supported_content: supportedContent,
  service_ids: listOf(serviceId),
});

const account = z.strictObject({
  username: fields.username,
  password: z
    .string('must be text; put it in single quotes if it starts with a symbol')
    .pipe(fields.password)
    .optional(),
  is_admin: truth,
  suspended: truth,
  // A blank value is an error here, so that it cannot lift a limit by accident.
  max_tlp: z
    .preprocess(
      (given) => (typeof given === 'string' ? (tlpNameOf(given) ?? given) : given),
      word([...TLP_NAMES, 'all']),
    )
    .transform((name) => (name === 'all' ? null : name))
    .optional(),
  // Deleting the last right from the file leaves a blank value, which revokes all rights.
  permissions: z.preprocess((given) => (given === null ? {} : given), fields.permissions).optional(),
});

/** Covers both shapes: a service's keys stand beside its id, as in OpenTAXII, or under `properties`. */
export const syncSchema = z.strictObject({
  prune_services: truth,
  collections_not_in_config: optional(word(['ignore', 'disable', 'delete'])),
  prune_accounts: truth,
  services: listOf(service),
  collections: listOf(collection),
  accounts: listOf(account),
});

export type ServiceKeys = z.output<typeof properties>;
export type ServiceEntry = z.output<typeof service>;
export type AccountEntry = z.output<typeof account>;
export type CollectionEntry = z.output<typeof collection>;
