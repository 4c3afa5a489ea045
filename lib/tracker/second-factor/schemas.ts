import { z } from 'zod';
import { text } from '../../formats/input/fields.ts';

export const code = text(100).describe('From the authenticator app, or a recovery code');

export const codeInput = z.strictObject({ code: code.min(1) });

export const offerInput = z.strictObject({
  password: text(1024).optional().describe('An account that has none needs a recent sign-in instead'),
});

export const statusSchema = z
  .object({
    enabled: z.boolean(),
    recovery_codes_left: z.int(),
    needs_password: z.boolean().describe('Setting one up takes the password, not a recent sign-in'),
  })
  .meta({ id: 'SecondFactor' });
export type SecondFactorStatus = z.output<typeof statusSchema>;

export const offerSchema = z.object({
  secret: z.string().describe('The key in base 32, to type into an authenticator app'),
  uri: z.string().describe('The otpauth: address, for a QR code'),
});
export type Offer = z.output<typeof offerSchema>;

export const recoveryCodesSchema = z.object({
  recovery_codes: z.array(z.string()).describe('Each works once. They are not shown again'),
});
