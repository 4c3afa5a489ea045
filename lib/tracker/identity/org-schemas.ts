import { z } from 'zod';
import { word } from '../../formats/input/fields.ts';
import { timestamp } from '../operations/fields.ts';
import { commaList, listQuery, searchText, sortBy } from '../operations/lists.ts';
import { accessLevels, roles } from '../operations/roles.ts';
import { newPassword, orgName, orgSlug, username } from './schemas.ts';

export const orgSchema = z
  .object({
    id: z.int(),
    slug: z.string(),
    name: z.string(),
    role: z.enum(roles).describe("The caller's role in it"),
    require_second_factor: z.boolean(),
    created_at: timestamp,
  })
  .meta({ id: 'Organization' });
export type Org = z.output<typeof orgSchema>;

export const orgQuery = listQuery.extend({
  q: searchText,
  slug: commaList(orgSlug),
  sort: sortBy(['joined_at', 'created_at', 'name', 'slug', 'id'], 'joined_at'),
});
export type OrgQuery = z.output<typeof orgQuery>;

export const orgInput = z.strictObject({ name: orgName, slug: orgSlug.nullish() });

export const orgChanges = z
  .strictObject({
    name: orgName,
    slug: orgSlug,
    require_second_factor: z.boolean().describe('Of every session. API keys keep working'),
  })
  .partial();
export type OrgChanges = z.output<typeof orgChanges>;

export const orgMemberSchema = z
  .object({
    id: z.int().describe('The same as user_id'),
    user_id: z.int(),
    org_id: z.int(),
    username: z.string(),
    role: z.enum(roles),
    access: z.enum(accessLevels),
    has_second_factor: z.boolean(),
    created_at: timestamp,
  })
  .meta({ id: 'Member' });
export type OrgMember = z.output<typeof orgMemberSchema>;

export const memberQuery = listQuery.extend({
  q: searchText,
  role: commaList(word(roles)),
  access: commaList(word(accessLevels)),
  sort: sortBy(['created_at', 'username', 'role', 'id'], 'created_at'),
});
export type MemberQuery = z.output<typeof memberQuery>;

export const accessInput = word(accessLevels).describe(
  'With `assigned`, only the engagements that they are a member of. For viewers and members',
);

export const memberInput = z.strictObject({
  username,
  role: word(roles).nullish(),
  access: accessInput.nullish(),
  password: newPassword
    .nullish()
    .describe('Without it, the request is refused: a user who exists must be invited'),
});
export type MemberInput = z.output<typeof memberInput>;

export const memberChanges = z.strictObject({ role: word(roles), access: accessInput }).partial();
export type MemberChanges = z.output<typeof memberChanges>;
