// RFC 6238 with the settings that every authenticator app takes: SHA-1, six digits and 30 seconds.
// The slim build is the one that uses no Node module.
import { Secret, TOTP } from 'otpauth/slim';

const DRIFT_STEPS = 1;

/** 160 random bits, in base 32. */
export function newSecret(): string {
  return new Secret({ size: 20 }).base32;
}

/** What the QR code holds. */
export function enrolmentUri(secret: string, account: string): string {
  // Apps split the label at a colon.
  return new TOTP({ issuer: 'Parapet', label: account.replaceAll(':', ' '), secret }).toString();
}

/** The time step that `code` belongs to, if that is within a step of `timestamp`. */
export function stepOf(secret: string, code: string, timestamp = Date.now()): number | undefined {
  if (!/^\d{6}$/.test(code)) return undefined;
  const totp = new TOTP({ secret });
  const drift = totp.validate({ token: code, timestamp, window: DRIFT_STEPS });
  return drift === null ? undefined : totp.counter({ timestamp }) + drift;
}
