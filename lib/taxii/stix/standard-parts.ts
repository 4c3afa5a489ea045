import {
  boolean,
  byName,
  dictionary,
  enumeration,
  hashes,
  hex,
  integer,
  type Kind,
  listOf,
  mapOf,
  number,
  type PropertyKinds,
  reference,
  references,
  structure,
  text,
  texts,
  timestamp,
} from './kinds.ts';

/** The items of these lists. */
export const listItems = {
  external_references: { 'source_name description url external_id': text, hashes },
  granular_markings: { lang: text, marking_ref: reference('marking-definition'), selectors: texts },
  kill_chain_phases: { 'kill_chain_name phase_name': text },
} satisfies Record<string, PropertyKinds>;

export const extensionType = enumeration(
  'new-sdo new-sco new-sro property-extension toplevel-property-extension',
);

export const mimePart = structure({
  'body content_type content_disposition': text,
  body_raw_ref: reference('artifact file'),
});

export const registryValue = structure({
  'name data': text,
  data_type: enumeration(`REG_NONE REG_SZ REG_EXPAND_SZ REG_BINARY REG_DWORD REG_DWORD_BIG_ENDIAN
    REG_DWORD_LITTLE_ENDIAN REG_LINK REG_MULTI_SZ REG_RESOURCE_LIST REG_FULL_RESOURCE_DESCRIPTION
    REG_RESOURCE_REQUIREMENTS_LIST REG_QWORD REG_INVALID_TYPE`),
});

export const x509Extensions = structure({
  [`basic_constraints name_constraints policy_constraints key_usage extended_key_usage subject_key_identifier
    authority_key_identifier subject_alternative_name issuer_alternative_name subject_directory_attributes
    crl_distribution_points inhibit_any_policy certificate_policies policy_mappings`]: text,
  'private_key_usage_period_not_before private_key_usage_period_not_after': timestamp,
});

const peOptionalHeader = structure({
  'magic_hex win32_version_value_hex checksum_hex subsystem_hex dll_characteristics_hex loader_flags_hex':
    hex,
  [`major_linker_version minor_linker_version address_of_entry_point base_of_code base_of_data image_base
    section_alignment file_alignment major_os_version minor_os_version major_image_version minor_image_version
    major_subsystem_version minor_subsystem_version number_of_rva_and_sizes`]: integer(),
  [`size_of_code size_of_initialized_data size_of_uninitialized_data size_of_image size_of_headers
    size_of_stack_reserve size_of_stack_commit size_of_heap_reserve size_of_heap_commit`]: integer(0),
  hashes,
});

export const predefinedExtensions: ReadonlyMap<string, Kind> = byName({
  'archive-ext': structure({ contains_refs: references('file directory'), 'comment version': text }),
  'http-request-ext': structure({
    'request_method request_value request_version': text,
    request_header: dictionary,
    message_body_length: integer(),
    message_body_data_ref: reference('artifact'),
  }),
  'icmp-ext': structure({ 'icmp_type_hex icmp_code_hex': hex }),
  'ntfs-ext': structure({
    sid: text,
    alternate_data_streams: listOf(structure({ name: text, hashes, size: integer(0) })),
  }),
  'pdf-ext': structure({
    'version pdfid0 pdfid1': text,
    is_optimized: boolean,
    document_info_dict: dictionary,
  }),
  'raster-image-ext': structure({
    'image_height image_width bits_per_pixel': integer(),
    image_compression_algorithm: text,
    exif_tags: dictionary,
  }),
  'socket-ext': structure({
    address_family: enumeration('AF_UNSPEC AF_INET AF_IPX AF_APPLETALK AF_NETBIOS AF_INET6 AF_IRDA AF_BTH'),
    protocol_family: text,
    'is_blocking is_listening': boolean,
    options: dictionary,
    socket_type: enumeration('SOCK_STREAM SOCK_DGRAM SOCK_RAW SOCK_RDM SOCK_SEQPACKET'),
    socket_descriptor: integer(0),
    socket_handle: integer(),
  }),
  'tcp-ext': structure({ 'src_flags_hex dst_flags_hex': hex }),
  'unix-account-ext': structure({ gid: integer(), groups: texts, 'home_dir shell': text }),
  'windows-pebinary-ext': structure({
    'pe_type imphash': text,
    'machine_hex pointer_to_symbol_table_hex characteristics_hex': hex,
    'number_of_sections number_of_symbols size_of_optional_header': integer(0),
    time_date_stamp: timestamp,
    file_header_hashes: hashes,
    optional_header: peOptionalHeader,
    sections: listOf(structure({ name: text, size: integer(0), entropy: number(), hashes })),
  }),
  'windows-process-ext': structure({
    'aslr_enabled dep_enabled': boolean,
    'priority owner_sid window_title': text,
    startup_info: dictionary,
    integrity_level: enumeration('low medium high system'),
  }),
  'windows-service-ext': structure({
    'service_name display_name group_name': text,
    descriptions: texts,
    service_dll_refs: references('file'),
    start_type: enumeration(
      'SERVICE_AUTO_START SERVICE_BOOT_START SERVICE_DEMAND_START SERVICE_DISABLED SERVICE_SYSTEM_ALERT',
    ),
    service_type: enumeration(`SERVICE_KERNEL_DRIVER SERVICE_FILE_SYSTEM_DRIVER SERVICE_WIN32_OWN_PROCESS
      SERVICE_WIN32_SHARE_PROCESS`),
    service_status: enumeration(`SERVICE_CONTINUE_PENDING SERVICE_PAUSE_PENDING SERVICE_PAUSED SERVICE_RUNNING
      SERVICE_START_PENDING SERVICE_STOP_PENDING SERVICE_STOPPED`),
  }),
});

const otherExtension = structure({ extension_type: extensionType });

export const extensions = mapOf((name) => predefinedExtensions.get(name) ?? otherExtension);
