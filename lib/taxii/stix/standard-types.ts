export type Kind = 'text' | 'identifier' | 'number' | 'list' | 'object';

export interface StandardType {
  observable: boolean;
  /** Without one of these the object means nothing. The standard asks for more than producers send. */
  required: [property: string, kind: Kind][];
  /** At least one of these is needed, if any are listed. */
  anyOf: [property: string, kind: Kind][];
  timestamps: string[];
  /** Every property that STIX 2.0 or 2.1 defines for the type. */
  known: Set<string>;
}

interface Definition {
  required?: Record<string, Kind>;
  anyOf?: Record<string, Kind>;
  timestamps?: string;
  others?: string;
}

const SEEN = 'first_seen last_seen';
const NAMED = { name: 'text' } as const;
const VALUED = { value: 'text' } as const;

const domainObjects: Record<string, Definition> = {
  'attack-pattern': { required: NAMED, others: 'description aliases kill_chain_phases' },
  campaign: { required: NAMED, timestamps: SEEN, others: 'description aliases objective' },
  'course-of-action': { required: NAMED, others: 'description action' },
  'extension-definition': {
    required: { name: 'text', extension_types: 'list' },
    others: 'description schema version extension_properties',
  },
  grouping: { anyOf: { object_refs: 'list', name: 'text' }, others: 'description context' },
  identity: { required: NAMED, others: 'description roles identity_class sectors contact_information' },
  incident: { required: NAMED, others: 'description kill_chain_phases' },
  indicator: {
    required: { pattern: 'text' },
    timestamps: 'valid_from valid_until',
    others: 'name description indicator_types pattern_type pattern_version kill_chain_phases',
  },
  infrastructure: {
    required: NAMED,
    timestamps: SEEN,
    others: 'description infrastructure_types aliases kill_chain_phases',
  },
  'intrusion-set': {
    required: NAMED,
    timestamps: SEEN,
    others: 'description aliases goals resource_level primary_motivation secondary_motivations',
  },
  'language-content': {
    required: { object_ref: 'identifier', contents: 'object' },
    timestamps: 'object_modified',
  },
  location: {
    anyOf: {
      name: 'text',
      region: 'text',
      country: 'text',
      administrative_area: 'text',
      city: 'text',
      latitude: 'number',
    },
    others: 'description longitude precision street_address postal_code',
  },
  malware: {
    timestamps: SEEN,
    others: `name description malware_types is_family aliases kill_chain_phases operating_system_refs
      architecture_execution_envs implementation_languages capabilities sample_refs`,
  },
  'malware-analysis': {
    required: { product: 'text' },
    timestamps: 'submitted analysis_started analysis_ended',
    others: `version host_vm_ref operating_system_ref installed_software_refs configuration_version modules
      analysis_engine_version analysis_definition_version result_name result analysis_sco_refs sample_ref`,
  },
  'marking-definition': {
    anyOf: { definition: 'object', extensions: 'object' },
    others: 'name definition_type',
  },
  note: { required: { content: 'text' }, others: 'abstract authors object_refs' },
  'observed-data': {
    anyOf: { object_refs: 'list', objects: 'object' },
    timestamps: 'first_observed last_observed',
    others: 'number_observed',
  },
  opinion: { required: { opinion: 'text' }, others: 'explanation authors object_refs' },
  relationship: {
    required: { relationship_type: 'text', source_ref: 'identifier', target_ref: 'identifier' },
    timestamps: 'start_time stop_time',
    others: 'description',
  },
  report: { required: NAMED, timestamps: 'published', others: 'description report_types object_refs' },
  sighting: {
    required: { sighting_of_ref: 'identifier' },
    timestamps: SEEN,
    others: 'description count observed_data_refs where_sighted_refs summary',
  },
  'threat-actor': {
    required: NAMED,
    timestamps: SEEN,
    others: `description threat_actor_types aliases roles goals sophistication resource_level
      primary_motivation secondary_motivations personal_motivations`,
  },
  tool: { required: NAMED, others: 'description tool_types aliases kill_chain_phases tool_version' },
  vulnerability: { required: NAMED, others: 'description' },
};

const observables: Record<string, Definition> = {
  artifact: {
    anyOf: { payload_bin: 'text', url: 'text', hashes: 'object' },
    others: 'mime_type encryption_algorithm decryption_key',
  },
  'autonomous-system': { required: { number: 'number' }, others: 'name rir' },
  directory: {
    required: { path: 'text' },
    timestamps: 'ctime mtime atime',
    others: 'path_enc contains_refs',
  },
  'domain-name': { required: VALUED, others: 'resolves_to_refs' },
  'email-addr': { required: VALUED, others: 'display_name belongs_to_ref' },
  'email-message': {
    timestamps: 'date',
    others: `is_multipart content_type from_ref sender_ref to_refs cc_refs bcc_refs message_id subject
      received_lines additional_header_fields body body_multipart raw_email_ref`,
  },
  file: {
    anyOf: { hashes: 'object', name: 'text' },
    timestamps: 'ctime mtime atime',
    others: 'size name_enc magic_number_hex mime_type parent_directory_ref contains_refs content_ref',
  },
  'ipv4-addr': { required: VALUED, others: 'resolves_to_refs belongs_to_refs' },
  'ipv6-addr': { required: VALUED, others: 'resolves_to_refs belongs_to_refs' },
  'mac-addr': { required: VALUED },
  mutex: { required: NAMED },
  'network-traffic': {
    timestamps: 'start end',
    others: `is_active src_ref dst_ref src_port dst_port protocols src_byte_count dst_byte_count src_packets
      dst_packets ipfix src_payload_ref dst_payload_ref encapsulates_refs encapsulated_by_ref`,
  },
  process: {
    timestamps: 'created_time',
    others: `is_hidden pid cwd command_line environment_variables opened_connection_refs creator_user_ref
      image_ref parent_ref child_refs`,
  },
  software: { required: NAMED, others: 'cpe swid languages vendor version' },
  url: { required: VALUED },
  'user-account': {
    timestamps:
      'account_created account_expires credential_last_changed account_first_login account_last_login',
    others: `user_id credential account_login account_type display_name is_service_account is_privileged
      can_escalate_privs is_disabled`,
  },
  'windows-registry-key': {
    timestamps: 'modified_time',
    others: 'key values creator_user_ref number_of_subkeys',
  },
  'x509-certificate': {
    timestamps: 'validity_not_before validity_not_after',
    others: `is_self_signed hashes version serial_number signature_algorithm issuer subject
      subject_public_key_algorithm subject_public_key_modulus subject_public_key_exponent x509_v3_extensions`,
  },
};

const ON_EVERY_TYPE = 'type id spec_version object_marking_refs granular_markings extensions';
const ON_DOMAIN_OBJECTS =
  'created modified created_by_ref revoked labels confidence lang external_references';
const ON_OBSERVABLES = 'defanged';

export function words(text = ''): string[] {
  return text.match(/\S+/g) ?? [];
}

function define(definitions: Record<string, Definition>, observable: boolean): [string, StandardType][] {
  const common = words(`${ON_EVERY_TYPE} ${observable ? ON_OBSERVABLES : ON_DOMAIN_OBJECTS}`);
  return Object.entries(definitions).map(([type, { required = {}, anyOf = {}, timestamps, others }]) => [
    type,
    {
      observable,
      required: Object.entries(required),
      anyOf: Object.entries(anyOf),
      timestamps: words(timestamps),
      known: new Set([
        ...common,
        ...Object.keys({ ...required, ...anyOf }),
        ...words(timestamps),
        ...words(others),
      ]),
    },
  ]);
}

export const standardTypes: ReadonlyMap<string, StandardType> = new Map([
  ...define(domainObjects, false),
  ...define(observables, true),
]);

export type JsonObject = Record<string, unknown>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
