// Each check has a transaction of its own, so that a wrong code is counted although the request is refused.

import { Refusal } from '../../core/refusal.ts';
import { reaching } from '../../db/pieces.ts';
import { transaction } from '../../db/transaction.ts';
import type { Db, Sql } from '../../platform/db.ts';
import { countWrongCode, forgetWrongCodes, requireGuessAllowed } from './code-throttle.ts';
import { spendRecoveryCode } from './recovery-codes.ts';
import { stepOf } from './totp.ts';

/** Why a code was not accepted. */
const FAULTS = {
  wrong: "code is wrong. If that keeps happening, check your device's clock",
  used: 'code was already used. Wait for the next one',
};

type Fault = keyof typeof FAULTS;
type Refuse = (message: string) => Refusal;

interface Factor {
  secret: string | null;
  lastStep: number | null;
}

// Not 401, which would tell a client that its session has ended.
const forbid: Refuse = (message) => new Refusal('forbidden', message);

/** Apps show a code in groups, and some keyboards type wide digits. */
function normalize(typed: string): string {
  return typed
    .normalize('NFKC')
    .replace(/[\s\p{Pd}\p{Cf}]/gu, '')
    .toLowerCase();
}

/** The lock makes one user's checks run one at a time, on all servers. */
export async function lockFactor(sql: Sql, userId: number): Promise<Factor> {
  const [factor] = await sql<[Factor]>`
    select totp_secret as secret, totp_step as "lastStep" from tracker_users
    where id = ${userId} for no key update`;
  return factor;
}

export function notEnrolled(): Refusal {
  return new Refusal('conflict', 'This account has no second factor');
}

function throttledCheck(
  db: Db,
  userId: number,
  check: (sql: Sql, factor: Factor) => Promise<Fault | undefined>,
): Promise<Fault | undefined> {
  return transaction(reaching(db, []), async (sql) => {
    const factor = await lockFactor(sql, userId);
    await requireGuessAllowed(sql, userId);
    const fault = await check(sql, factor);
    if (fault === 'wrong') await countWrongCode(sql, userId);
    if (!fault) await forgetWrongCodes(sql, userId);
    return fault;
  });
}

/** Accepts a code from the user's app or a recovery code, once. */
export async function spendCode(db: Db, userId: number, typed: string, refuse = forbid): Promise<void> {
  const code = normalize(typed);
  const fault = await throttledCheck(db, userId, async (sql, { secret, lastStep }) => {
    if (!secret) throw notEnrolled();
    const step = stepOf(secret, code);
    if (step === undefined) return (await spendRecoveryCode(sql, userId, code)) ? undefined : 'wrong';
    if (lastStep !== null && step <= lastStep) return 'used';
    await sql`update tracker_users set totp_step = ${step} where id = ${userId}`;
    return undefined;
  });
  if (fault) throw refuse(FAULTS[fault]);
}

/** Checks the first code of a secret that is not yet the user's, and returns its time step. */
export async function checkFirstCode(db: Db, userId: number, secret: string, typed: string): Promise<number> {
  const step = stepOf(secret, normalize(typed));
  await throttledCheck(db, userId, async () => (step === undefined ? 'wrong' : undefined));
  if (step === undefined) throw forbid(FAULTS.wrong);
  return step;
}
