import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { parseInput } from '../formats/input/parse.ts';
import { toUrl } from '../formats/text/url.ts';
import { checkSignOn, isPrivateChannel } from './single-sign-on.ts';

const MIB = 1024 * 1024;

const text = z.string().min(1);
const count = z.int().min(1);
const cidrs = z.array(
  z
    .string()
    .refine(
      (value) => ipaddr.isValidCIDR(value) || ipaddr.isValid(value),
      'must be an address or a CIDR range',
    ),
);

/** Scan limits refuse forms that programs read differently, such as 010.0.0.1, 127.1 and 0x7f000001. */
const plainCidrs = z.array(
  cidrs.element.regex(
    /^([\da-f:]*:[\da-f]*|([\da-f:]*:)?((0|[1-9]\d*)\.){3}(0|[1-9]\d*))(\/(0|[1-9]\d*))?$/i,
    'must be written in full, without a zone or leading zeros',
  ),
);

const domain = text.refine((value) => {
  const url = value.includes('://') ? value : `http://${value}`;
  return /^https?:\/\/[^\s?#@]+$/i.test(url) && toUrl(url) !== undefined;
}, 'must be a host such as taxii.example.org:9000, or an http(s) URL');

const s3Endpoint = text.refine(
  (value) => /^https?:\/\/[^\s?#@]+$/i.test(value) && toUrl(value) !== undefined,
  'must be an http(s) URL without credentials, such as https://s3.eu-west-1.amazonaws.com',
);
const s3Name = text.regex(/^\w[\w.-]*$/, 'must be a name of letters, digits, dots and hyphens');
const s3Prefix = text.regex(
  /^\/?\w[\w.-]*(\/\w[\w.-]*)*\/?$/,
  'must be folder names of letters, digits, dots and hyphens, such as parapet/files',
);
const credential = text.regex(/^[!-~]*$/, 'must be ASCII without spaces or line breaks');
const issuer = text.refine(
  (value) => /^[^\s?#@]+$/.test(value) && isPrivateChannel(value),
  'must be an https URL such as https://login.example.com, or an http one on loopback',
);

const sections = z.strictObject({
  bind_address: text.default('127.0.0.1'),
  port: z.int().min(0).max(65535).default(9000),
  domain: domain.optional(),
  trusted_proxies: cidrs.default([]),
  data_dir: text.default('parapet-data'),
  tls: z.strictObject({ cert: text.optional(), key: text.optional() }).prefault({}),
  database: z
    .strictObject({
      url: text.optional(),
      max_connections: count.max(1000).default(10),
      max_wait_secs: count.max(86_400).default(120),
      max_silence_secs: count.max(3600).default(60),
      prepared_statements: z.boolean().default(true),
    })
    .prefault({}),
  s3: z
    .strictObject({
      endpoint: s3Endpoint.optional(),
      bucket: s3Name.optional(),
      region: s3Name.default('us-east-1'),
      access_key_id: credential.optional(),
      secret_access_key: credential.optional(),
      session_token: credential.optional(),
      credentials_file: text.optional(),
      profile: text.default('default'),
      prefix: s3Prefix.optional(),
      path_style: z.boolean().default(true),
      timeout_secs: count.max(600).default(10),
    })
    .prefault({}),
  metrics: z.strictObject({ token: credential.min(16).optional() }).prefault({}),
  stop_delay_secs: z.int().min(0).max(600).default(0),
  // Bun accepts no longer timeout.
  idle_timeout_secs: count.max(255).default(75),
  compress_responses: z.boolean().default(true),
  return_server_error_details: z.boolean().default(false),

  auth: z.strictObject({ secret: text.optional(), token_ttl_secs: count.default(3600) }).prefault({}),
  support_basic_auth: z.boolean().default(true),
  legacy_responses: z.boolean().default(false),
  audit: z.strictObject({ retention_days: z.int().min(0).max(36_500).default(365) }).prefault({}),
  taxii1: z
    .strictObject({
      save_raw_inbox_messages: z.boolean().default(true),
      xml_parser_supports_huge_tree: z.boolean().default(true),
      count_blocks_in_poll_responses: z.boolean().default(false),
      unauthorized_status: text
        .regex(/^[\w:/.#-]+$/, 'must be a status type such as UNAUTHORIZED')
        .default('UNAUTHORIZED'),
      assign_timestamp_labels: z.boolean().default(false),
      // A block is read back as one string of twice its size, and engines cap those near 512 MiB.
      max_message_bytes: count.max(200 * MIB).default(100 * MIB),
    })
    .prefault({}),
  taxii2: z
    .strictObject({
      title: text.default('Parapet TAXII server'),
      description: z.string().optional(),
      contact: z.string().optional(),
      max_content_length: count.default(100 * MIB),
      public_discovery: z.boolean().default(true),
      allow_custom_properties: z.boolean().default(true),
      default_pagination_limit: count.default(1000),
      max_pagination_limit: count.default(1000),
    })
    .prefault({}),

  scan: z
    .strictObject({
      enabled: z.boolean().default(true),
      allow: plainCidrs.optional(),
      deny: plainCidrs.optional(),
      max_tasks: count.max(256).default(4),
      nmap: text.default('nmap'),
      masscan: text.default('masscan'),
      naabu: text.default('naabu'),
      subfinder: text.default('subfinder'),
    })
    .prefault({}),
  pdf: z
    .strictObject({ soffice: text.default('soffice'), timeout_secs: count.max(3600).default(240) })
    .prefault({}),
  oidc: z
    .strictObject({
      issuer: issuer.optional(),
      client_id: text.optional(),
      client_secret: text.optional(),
      name: text.max(60).default('single sign-on'),
      timeout_secs: count.max(60).default(10),
    })
    .prefault({}),
  password_sign_in: z.boolean().default(true),
  local_open: z.boolean().default(false),
  max_upload_bytes: count.default(25 * MIB),
  // A report is decoded into one string, and engines cap those near 512 MiB.
  max_import_bytes: count.max(500 * MIB).default(256 * MIB),
  max_archive_bytes: count.default(8192 * MIB),
  max_archive_rows: count.default(5_000_000),
});

export const settingsSchema = sections.superRefine(checkSignOn);

export type Settings = z.output<typeof settingsSchema>;
export type SettingsInput = z.input<typeof settingsSchema>;

/** Checks settings and fills in the defaults. Throws an error that names the faulty key. */
export function parseSettings(input: SettingsInput = {}): Settings {
  return parseInput(settingsSchema, input, 'setting');
}
