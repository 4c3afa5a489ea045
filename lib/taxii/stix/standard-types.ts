import { isJsonObject } from '../../formats/json/object.ts';
import {
  anything,
  base64,
  boolean,
  byName,
  dictionary,
  dictionaryOf,
  enumeration,
  hashes,
  hex,
  integer,
  type Kind,
  listOf,
  mustBe,
  number,
  type PropertyKinds,
  propertyProblem,
  reference,
  references,
  structure,
  text,
  texts,
  timestamp,
  words,
} from './kinds.ts';
import {
  extensions,
  extensionType,
  listItems,
  mimePart,
  registryValue,
  x509Extensions,
} from './standard-parts.ts';

/** Two times, of which the second may not be the earlier. */
export interface Period {
  start: string;
  end: string;
  mayBeEmpty: boolean;
}

export interface StandardType {
  observable: boolean;
  /** Without one of these the object means nothing. The standard asks for more than producers send. */
  required: string[];
  /** At least one of these is needed, if any are listed. */
  anyOf: string[];
  period: Period | undefined;
  kinds: ReadonlyMap<string, Kind>;
  /** Every property that STIX 2.0 or 2.1 defines for the type. */
  known: Set<string>;
}

interface Definition {
  required?: string;
  anyOf?: string;
  period?: Period;
  has: PropertyKinds;
}

const between = (start: string, end: string): Period => ({ start, end, mayBeEmpty: true });

const SEEN = between('first_seen', 'last_seen');
const MAX_COUNT = 999_999_999;
const described = { 'name description': text };
const phased = { kill_chain_phases: listOf(structure(listItems.kill_chain_phases)) };

const onEveryType: PropertyKinds = {
  // These three are judged first, by rules of their own.
  'type id spec_version': anything,
  object_marking_refs: references('marking-definition'),
  granular_markings: listOf(structure(listItems.granular_markings)),
  extensions,
};
const onDomainObjects: PropertyKinds = {
  'created modified': timestamp,
  created_by_ref: reference('identity'),
  revoked: boolean,
  labels: texts,
  confidence: integer(0, 100),
  lang: text,
  external_references: listOf(structure(listItems.external_references)),
};
const onObservables: PropertyKinds = { defanged: boolean };

/** These names are reserved, so they mean the same on any type, custom ones included. */
export const commonKinds: ReadonlyMap<string, Kind> = byName({
  ...onEveryType,
  ...onDomainObjects,
  ...onObservables,
});

const observables: Record<string, Definition> = {
  artifact: {
    anyOf: 'payload_bin url hashes',
    has: {
      payload_bin: base64,
      hashes,
      'url mime_type decryption_key': text,
      encryption_algorithm: enumeration('AES-256-GCM ChaCha20-Poly1305 mime-type-indicated'),
    },
  },
  'autonomous-system': { required: 'number', has: { number: integer(), 'name rir': text } },
  directory: {
    required: 'path',
    has: {
      'path path_enc': text,
      'ctime mtime atime': timestamp,
      contains_refs: references('file directory'),
    },
  },
  'domain-name': {
    required: 'value',
    has: { value: text, resolves_to_refs: references('ipv4-addr ipv6-addr domain-name') },
  },
  'email-addr': {
    required: 'value',
    has: { 'value display_name': text, belongs_to_ref: reference('user-account') },
  },
  'email-message': {
    has: {
      is_multipart: boolean,
      date: timestamp,
      'content_type message_id subject body': text,
      'from_ref sender_ref': reference('email-addr'),
      'to_refs cc_refs bcc_refs': references('email-addr'),
      received_lines: texts,
      additional_header_fields: dictionary,
      body_multipart: listOf(mimePart),
      raw_email_ref: reference('artifact'),
    },
  },
  file: {
    anyOf: 'hashes name',
    has: {
      hashes,
      size: integer(0),
      'name name_enc mime_type': text,
      magic_number_hex: hex,
      'ctime mtime atime': timestamp,
      parent_directory_ref: reference('directory'),
      contains_refs: references(),
      content_ref: reference('artifact'),
    },
  },
  'ipv4-addr ipv6-addr': {
    required: 'value',
    has: {
      value: text,
      resolves_to_refs: references('mac-addr'),
      belongs_to_refs: references('autonomous-system'),
    },
  },
  'mac-addr url': { required: 'value', has: { value: text } },
  mutex: { required: 'name', has: { name: text } },
  'network-traffic': {
    period: between('start', 'end'),
    has: {
      is_active: boolean,
      'src_ref dst_ref': reference('ipv4-addr ipv6-addr mac-addr domain-name'),
      'src_port dst_port': integer(0, 65535),
      protocols: texts,
      'src_byte_count dst_byte_count src_packets dst_packets': integer(0),
      ipfix: dictionary,
      'src_payload_ref dst_payload_ref': reference('artifact'),
      encapsulates_refs: references('network-traffic'),
      encapsulated_by_ref: reference('network-traffic'),
    },
  },
  process: {
    has: {
      is_hidden: boolean,
      pid: integer(),
      created_time: timestamp,
      'cwd command_line': text,
      environment_variables: dictionary,
      opened_connection_refs: references('network-traffic'),
      creator_user_ref: reference('user-account'),
      image_ref: reference('file'),
      parent_ref: reference('process'),
      child_refs: references('process'),
    },
  },
  software: { required: 'name', has: { 'name cpe swid vendor version': text, languages: texts } },
  'user-account': {
    has: {
      'user_id credential account_login account_type display_name': text,
      'is_service_account is_privileged can_escalate_privs is_disabled': boolean,
      'account_created account_expires credential_last_changed account_first_login account_last_login':
        timestamp,
    },
  },
  'windows-registry-key': {
    has: {
      key: text,
      values: listOf(registryValue),
      modified_time: timestamp,
      creator_user_ref: reference('user-account'),
      number_of_subkeys: integer(),
    },
  },
  'x509-certificate': {
    has: {
      is_self_signed: boolean,
      hashes,
      'version serial_number signature_algorithm issuer subject': text,
      'subject_public_key_algorithm subject_public_key_modulus': text,
      subject_public_key_exponent: integer(),
      'validity_not_before validity_not_after': timestamp,
      x509_v3_extensions: x509Extensions,
    },
  },
};

/** What observables had only in STIX 2.0, where they are always embedded. */
const formerProperties: Record<string, PropertyKinds> = {
  directory: { accessed: timestamp },
  file: { accessed: timestamp, is_encrypted: boolean, 'encryption_algorithm decryption_key': text },
  process: { 'name binary_ref': text, arguments: texts },
  'user-account': { password_last_changed: timestamp },
};

const embeddedKinds = new Map<unknown, ReadonlyMap<string, Kind>>(
  define(observables, true).map(([type, { kinds }]) => [
    type,
    new Map([...kinds, ...byName(formerProperties[type] ?? {})]),
  ]),
);

const embeddedObservable: Kind = (value) => {
  if (!isJsonObject(value)) return mustBe('an object', value);
  if (typeof value.type !== 'string') return `.type${mustBe('text', value.type)}`;
  const kinds = embeddedKinds.get(value.type);
  const problem = kinds && propertyProblem(value, kinds, true);
  return problem && `.${problem}`;
};

const domainObjects: Record<string, Definition> = {
  'attack-pattern': { required: 'name', has: { ...described, ...phased, aliases: texts } },
  campaign: { required: 'name', period: SEEN, has: { ...described, aliases: texts, objective: text } },
  'course-of-action': { required: 'name', has: { ...described, action: anything } },
  'extension-definition': {
    required: 'name extension_types',
    has: {
      ...described,
      'schema version': text,
      extension_types: listOf(extensionType),
      extension_properties: texts,
    },
  },
  grouping: { anyOf: 'object_refs name', has: { ...described, context: text, object_refs: references() } },
  identity: {
    required: 'name',
    has: { ...described, 'roles sectors': texts, 'identity_class contact_information': text },
  },
  incident: { required: 'name', has: { ...described, ...phased } },
  indicator: {
    required: 'pattern',
    period: { start: 'valid_from', end: 'valid_until', mayBeEmpty: false },
    has: { ...described, ...phased, 'pattern pattern_type pattern_version': text, indicator_types: texts },
  },
  infrastructure: {
    required: 'name',
    period: SEEN,
    has: { ...described, ...phased, 'infrastructure_types aliases': texts },
  },
  'intrusion-set': {
    required: 'name',
    period: SEEN,
    has: {
      ...described,
      'aliases goals secondary_motivations': texts,
      'resource_level primary_motivation': text,
    },
  },
  'language-content': {
    required: 'object_ref contents',
    has: { object_ref: reference(), object_modified: timestamp, contents: dictionaryOf(() => dictionary) },
  },
  location: {
    anyOf: 'name region country administrative_area city latitude',
    has: {
      ...described,
      'region country administrative_area city street_address postal_code': text,
      latitude: number(-90, 90),
      longitude: number(-180, 180),
      precision: number(0),
    },
  },
  malware: {
    period: SEEN,
    has: {
      ...described,
      ...phased,
      'malware_types aliases architecture_execution_envs implementation_languages capabilities': texts,
      is_family: boolean,
      operating_system_refs: references('software'),
      sample_refs: references('artifact file'),
    },
  },
  'malware-analysis': {
    required: 'product',
    has: {
      'product version configuration_version analysis_engine_version analysis_definition_version': text,
      'result_name result': text,
      modules: texts,
      'submitted analysis_started analysis_ended': timestamp,
      'host_vm_ref operating_system_ref': reference('software'),
      installed_software_refs: references('software'),
      analysis_sco_refs: references(),
      sample_ref: reference(),
    },
  },
  'marking-definition': {
    anyOf: 'definition extensions',
    has: { 'name definition_type': text, definition: structure({ 'tlp statement': text }) },
  },
  note: { required: 'content', has: { 'content abstract': text, authors: texts, object_refs: references() } },
  'observed-data': {
    anyOf: 'object_refs objects',
    period: between('first_observed', 'last_observed'),
    has: {
      number_observed: integer(1, MAX_COUNT),
      object_refs: references(),
      objects: dictionaryOf(() => embeddedObservable),
    },
  },
  opinion: {
    required: 'opinion',
    has: {
      opinion: enumeration('strongly-disagree disagree neutral agree strongly-agree'),
      explanation: text,
      authors: texts,
      object_refs: references(),
    },
  },
  relationship: {
    required: 'relationship_type source_ref target_ref',
    // The standard wants a later stop, but OpenCTI writes equal times.
    period: between('start_time', 'stop_time'),
    has: { 'relationship_type description': text, 'source_ref target_ref': reference() },
  },
  report: {
    required: 'name',
    has: { ...described, published: timestamp, report_types: texts, object_refs: references() },
  },
  sighting: {
    required: 'sighting_of_ref',
    period: SEEN,
    has: {
      description: text,
      count: integer(0, MAX_COUNT),
      sighting_of_ref: reference(),
      observed_data_refs: references('observed-data'),
      where_sighted_refs: references('identity location'),
      summary: boolean,
    },
  },
  'threat-actor': {
    required: 'name',
    period: SEEN,
    has: {
      ...described,
      'threat_actor_types aliases roles goals secondary_motivations personal_motivations': texts,
      'sophistication resource_level primary_motivation': text,
    },
  },
  tool: {
    required: 'name',
    has: { ...described, ...phased, 'tool_types aliases': texts, tool_version: text },
  },
  vulnerability: { required: 'name', has: described },
};

function define(definitions: Record<string, Definition>, observable: boolean): [string, StandardType][] {
  const common = byName({ ...onEveryType, ...(observable ? onObservables : onDomainObjects) });
  return Object.entries(definitions).flatMap(([types, { required, anyOf, period, has }]) => {
    const own = byName({ ...has, ...(period && { [period.start]: timestamp, [period.end]: timestamp }) });
    const standard: StandardType = {
      observable,
      required: words(required),
      anyOf: words(anyOf),
      period,
      kinds: new Map([...commonKinds, ...own]),
      known: new Set([...common.keys(), ...own.keys()]),
    };
    return words(types).map((type): [string, StandardType] => [type, standard]);
  });
}

export const standardTypes: ReadonlyMap<string, StandardType> = new Map([
  ...define(domainObjects, false),
  ...define(observables, true),
]);
