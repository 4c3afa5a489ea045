import { z } from 'zod';
import { line, text, word } from '../../formats/input/fields.ts';
import { toUrl } from '../../formats/text/url.ts';
import { accessInput } from '../identity/org-schemas.ts';
import { newPassword, signInInput, username } from '../identity/schemas.ts';
import { instantInput, timestamp } from '../operations/fields.ts';
import { listQuery, searchText, sortBy } from '../operations/lists.ts';
import { accessLevels, roles } from '../operations/roles.ts';
import { INVITATION_DAYS } from '../vocabularies.ts';

const terms = { role: z.enum(roles), access: z.enum(accessLevels), expires_at: timestamp };

export const invitationSchema = z
  .object({
    id: z.int(),
    org_id: z.int(),
    ...terms,
    note: z.string(),
    invited_by: z.string(),
    key_id: z.int().nullable().describe('The API key that made it, and whose revocation ends it'),
    created_at: timestamp,
  })
  .meta({ id: 'Invitation' });
export type Invitation = z.output<typeof invitationSchema>;

/** What the holder of a token may know. */
export const offerSchema = z.object({
  org: z.object({ id: z.int(), slug: z.string(), name: z.string() }),
  ...terms,
  invited_by: z.string(),
});
export type Offer = z.output<typeof offerSchema>;

export const invitationQuery = listQuery.extend({
  q: searchText,
  sort: sortBy(['created_at', 'expires_at', 'id'], 'created_at'),
});
export type InvitationQuery = z.output<typeof invitationQuery>;

export const invitationInput = z.strictObject({
  role: word(roles).nullish(),
  access: accessInput.nullish(),
  note: line(200).nullish().describe('Whom it is for. Only admins read it'),
  expires_at: instantInput
    .nullish()
    .describe(`In ${INVITATION_DAYS.usual} days unless given, and in ${INVITATION_DAYS.most} at most`),
  base_url: text(2000)
    .refine((url) => /^https?:$/.test(toUrl(url)?.protocol ?? ''), 'must be an http or https URL')
    .nullish()
    .describe('Where you reach the server. The link begins with it, unless `domain` names another host'),
});
export type InvitationInput = z.output<typeof invitationInput>;

const token = text(200).trim().describe('The end of the link, after `token=`');

export const tokenInput = z.strictObject({ token });
export const newAccountInput = z.strictObject({ token, username, password: newPassword });
export const ownAccountInput = signInInput.omit({ org: true, preferred_org: true }).extend({ token });
export type OwnAccountInput = z.output<typeof ownAccountInput>;
