import { Hono } from 'hono';
import { z } from 'zod';
import { Refusal } from '../../core/refusal.ts';
import { line } from '../../formats/input/fields.ts';
import { parseInput } from '../../formats/input/parse.ts';
import { admitAroundBody, readJson } from '../../http/body.ts';
import { hashPassword } from '../../sign-in/passwords.ts';
import { type Account, lockAccount } from '../accounts/accounts.ts';
import { rotatePassword } from '../accounts/changes.ts';
import * as fields from '../accounts/fields.ts';
import { issueKey, listKeys, revokeKey } from '../accounts/keys.ts';
import { auditedTransaction } from '../audit/management.ts';
import type { Exchange, TaxiiContext, TaxiiEnv } from '../exchange.ts';

const MAX_KEY_NAME_LENGTH = 100;

const newKey = z.strictObject({
  name: line(MAX_KEY_NAME_LENGTH),
  expires_at: fields.instant
    .refine((at) => !(Date.parse(at) <= Date.now()), 'must be in the future')
    .nullish(),
});

const passwordChange = z.strictObject({ current_password: z.string().min(1), new_password: fields.password });

/** What an account may do about its own credentials, without being an administrator. */
export function credentialRoutes(exchange: Exchange): Hono<TaxiiEnv> {
  const { db, hasher, authenticator } = exchange;

  async function signedIn(c: TaxiiContext): Promise<Account> {
    const caller = await exchange.callerOf(c);
    if (!caller) throw authenticator.challenge();
    return caller;
  }

  async function requireKeyManager(c: TaxiiContext): Promise<void> {
    const caller = await signedIn(c);
    if (!caller.is_admin && caller.username !== c.req.param('username'))
      throw new Refusal('forbidden', "Only an administrator may manage another account's keys");
    // Otherwise a leaked key could issue new keys, which would survive its revocation.
    if (caller.key && (c.req.method === 'POST' || !caller.is_admin))
      throw new Refusal('forbidden', 'A key may not do this. Sign in with the password');
  }

  return new Hono<TaxiiEnv>()
    .get('/accounts/:username/keys', async (c) => {
      await requireKeyManager(c);
      return c.json({ keys: await listKeys(db, c.req.param('username')) });
    })
    .post('/accounts/:username/keys', async (c) => {
      await admitAroundBody(c.req.raw, () => requireKeyManager(c));
      const given = parseInput(newKey, await readJson(c.req.raw), 'field');
      const issued = await auditedTransaction(c, db, (sql) => issueKey(sql, c.req.param('username'), given));
      return c.json(issued, 201, { 'Cache-Control': 'no-store' });
    })
    .delete('/accounts/:username/keys/:id', async (c) => {
      await requireKeyManager(c);
      const { username, id } = c.req.param();
      return c.json(await auditedTransaction(c, db, (sql) => revokeKey(sql, username, id)));
    })
    .post('/account/password', async (c) => {
      const { username } = await signedIn(c);
      const given = parseInput(passwordChange, await readJson(c.req.raw), 'field');
      // Not 401, which would tell the caller that their session has ended.
      const wrong = new Refusal('forbidden', 'The current password is wrong');
      const credentials = { username, password: given.current_password };
      const proven = await authenticator.passwords.holderOf(credentials, exchange.peerOf(c).address);
      if (!proven) {
        exchange.activity.countFailure(exchange.actorOf(c, undefined), username);
        throw wrong;
      }
      const passwordHash = await hashPassword(hasher, given.new_password);
      const account = await auditedTransaction(c, db, async (sql) => {
        // An administrator may have reset it during the hashing.
        if ((await lockAccount(sql, username)).passwordHash !== proven.passwordHash) throw wrong;
        return rotatePassword(sql, username, passwordHash);
      });
      return c.json(account);
    });
}
