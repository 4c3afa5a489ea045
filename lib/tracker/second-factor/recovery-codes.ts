import { bytesToHex, randomBytes } from '@noble/hashes/utils.js';
import { digest } from '../../core/secrets.ts';
import type { Sql } from '../../platform/db.ts';

const CODE_COUNT = 10;
/** Too many to try, so a fast digest is enough. */
const CODE_BYTES = 10;

export async function deleteRecoveryCodes(sql: Sql, userId: number): Promise<void> {
  await sql`delete from tracker_recovery_codes where user_id = ${userId}`;
}

/** Returns the new codes, in groups of four characters. */
export async function replaceRecoveryCodes(sql: Sql, userId: number): Promise<string[]> {
  const codes = Array.from({ length: CODE_COUNT }, () => bytesToHex(randomBytes(CODE_BYTES)));
  await deleteRecoveryCodes(sql, userId);
  await sql`
    insert into tracker_recovery_codes (user_id, digest)
    select ${userId}, unnest(${codes.map(digest)}::text[])`;
  return codes.map((code) => code.replace(/.{4}(?!$)/g, '$&-'));
}

/** Whether it was one of the user's. `code` is in lower case, without hyphens. */
export async function spendRecoveryCode(sql: Sql, userId: number, code: string): Promise<boolean> {
  const { count } = await sql`
    delete from tracker_recovery_codes where user_id = ${userId} and digest = ${digest(code)}`;
  return count > 0;
}
