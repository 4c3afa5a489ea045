import { z } from 'zod';
import { line, text, word } from '../../formats/input/fields.ts';
import { instantInput, timestamp } from '../operations/fields.ts';
import { commaList, listQuery, searchText, sortBy } from '../operations/lists.ts';
import { idOf } from '../operations/resources.ts';
import { accessLevels, roles } from '../operations/roles.ts';
import { code } from '../second-factor/schemas.ts';

export const username = line(100);
export const newPassword = text(1024).min(8);
export const orgName = line(200);
export const orgSlug = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[a-z0-9][a-z0-9_-]{0,62}$/, 'must be up to 63 letters, digits, hyphens and underscores');

export const identitySchema = z
  .object({
    user: z.object({ id: z.int(), username: z.string() }),
    org: z.object({ id: z.int(), slug: z.string(), name: z.string() }),
    role: z.enum(roles),
    access: z.enum(accessLevels).describe('Also `assigned` for a key for one engagement'),
    pentest_roles: z
      .record(z.string(), z.enum(roles))
      .describe("By an engagement's id, the role that replaces `role` there"),
    auth: z.enum(['session', 'api_key']),
    /** The one engagement that the key is for. */
    pentest_id: z.int().nullable(),
    must_propose: z.boolean().describe('Changes to findings wait for a person'),
    must_enrol: z.boolean().describe('The organization requires a second factor, and the user has none yet'),
    binary_path: z.string().nullable(),
    can_reveal: z.boolean(),
    max_upload_bytes: z.int().describe('The largest file or attachment'),
  })
  .meta({ id: 'Identity' });
export type Identity = z.output<typeof identitySchema>;

export const bootstrapInput = z.strictObject({
  org_name: orgName,
  org_slug: orgSlug.optional(),
  username,
  password: newPassword,
  setup_token: text(200).optional(),
});

export const signInInput = z.strictObject({
  username,
  password: text(1024),
  code: code.nullish(),
  org: text(200).nullish(),
  preferred_org: z
    .int()
    .optional()
    .describe('Without `org`: the id of the organization to enter, if the user still belongs to it'),
});
export type SignInInput = z.output<typeof signInInput>;

export const orgChoice = z.strictObject({ org_id: idOf('org') });

export const passwordInput = z.strictObject({ current_password: text(1024), new_password: newPassword });
export type PasswordInput = z.output<typeof passwordInput>;

export const apiKeySchema = z
  .object({
    id: z.int(),
    name: z.string(),
    prefix: z.string(),
    role: z.enum(roles),
    pentest_id: z.int().nullable(),
    can_change_scope: z.boolean(),
    can_publish: z.boolean(),
    user_id: z.int(),
    username: z.string(),
    parent_id: z.int().nullable().describe('The key that issued it, and whose revocation ends it'),
    parent_name: z.string().nullable(),
    expires_at: timestamp.nullable(),
    last_used_at: timestamp.nullable(),
    created_at: timestamp,
  })
  .meta({ id: 'ApiKey' });
export type ApiKey = z.output<typeof apiKeySchema>;

export const keyDescendantsSchema = z.object({
  keys: z.int().describe('Issued by it, or by those in turn'),
  key_names: z.array(z.string()).describe('Of the oldest few'),
  invitations: z.int().describe('Unused, and made with any of these keys'),
});
export type KeyDescendants = z.output<typeof keyDescendantsSchema>;

export const apiKeyQuery = listQuery.extend({
  q: searchText,
  role: commaList(word(roles)),
  pentest_id: idOf('pentest').optional(),
  user_id: idOf('user').optional(),
  sort: sortBy(['created_at', 'name', 'last_used_at', 'expires_at', 'id'], 'created_at'),
});
export type ApiKeyQuery = z.output<typeof apiKeyQuery>;

export const apiKeyInput = z.strictObject({
  name: line(200),
  role: word(roles).nullish(),
  pentest_id: idOf('pentest').nullish(),
  can_change_scope: z.boolean().default(false),
  can_publish: z
    .boolean()
    .default(false)
    .describe('Lets a key for one engagement change findings without proposing'),
  expires_at: instantInput.nullish(),
});
export type ApiKeyInput = z.output<typeof apiKeyInput>;
