import { z } from 'zod';
import { text } from '../../formats/input/fields.ts';
import { signInInput, username } from '../identity/schemas.ts';
import { timestamp } from '../operations/fields.ts';

/** Compared exactly, so it is neither trimmed nor folded. */
export const subject = z.string().regex(/^\P{C}{1,255}$/u, 'must be 1 to 255 printable characters');

const response = text(16_384).describe("The query that the provider added to the panel's address");

export const departureInput = z.strictObject({
  ask_again: z.boolean().default(false).describe('Has the provider ask who it is, even if it knows'),
});
export const departureSchema = z.object({ url: z.string().describe('Where to send the browser') });

export const returnInput = z.strictObject({ response });
export const signOnInput = returnInput.extend({ preferred_org: signInInput.shape.preferred_org });
export const joinInput = returnInput.extend({
  token: text(200).trim().describe("The end of the invitation's link, after `token=`"),
  username: username.nullish().describe('For a new user. Without it, a free one is made from their name'),
});
export const linkInput = z.strictObject({ current_password: text(1024) });

export const accountSchema = z.object({
  has_password: z.boolean(),
  linked: z
    .object({ issuer: z.string(), subject: z.string(), label: z.string().nullable(), created_at: timestamp })
    .nullable()
    .describe("The user's identity at this server's provider"),
});
export type Account = z.output<typeof accountSchema>;
