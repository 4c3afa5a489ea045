// The additional match fields of the TAXII 2.1 interoperability document, and `observable`. The clients list them too.

function names(list: string): readonly string[] {
  return list.trim().split(/\s+/);
}

export const TEXT_FIELDS = names(`
  account_type context data_type encryption_algorithm identity_class name opinion pattern pattern_type
  primary_motivation region relationship_type resource_level result sophistication subject value`);

export const NUMBER_FIELDS = names('confidence dst_port number src_port');

export const LIST_FIELDS = names(`
  aliases architecture_execution_envs capabilities extension_types implementation_languages indicator_types
  infrastructure_types labels malware_types personal_motivations report_types roles secondary_motivations
  sectors threat_actor_types tool_types`);

export const NESTED_FIELDS = names(`
  address_family external_id MD5 SHA-1 SHA-256 SHA-512 SHA3-256 SHA3-512 SSDEEP TLSH integrity_level pe_type
  phase_name service_status service_type socket_type source_name start_type`);

export const TIME_COMPARISONS = names('modified-gte modified-lte valid_from-lte valid_until-gte');

export const MATCH_FIELDS: readonly string[] = [
  ...TEXT_FIELDS,
  ...NUMBER_FIELDS.flatMap((field) => [field, `${field}-gte`, `${field}-lte`]),
  ...LIST_FIELDS,
  ...NESTED_FIELDS,
  ...TIME_COMPARISONS,
  ...names('observable relationships-all revoked tlp'),
].sort((one, other) => (one.toLowerCase() < other.toLowerCase() ? -1 : 1));
