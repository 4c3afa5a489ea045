import { Hono } from 'hono';
import { z } from 'zod';
import { readJson } from '../../http/body.ts';
import { flag, line, text, word } from '../../http/fields.ts';
import { parseInput } from '../../http/validation.ts';
import { hashPassword } from '../../sign-in/passwords.ts';
import { createAccount, listAccounts } from '../accounts/accounts.ts';
import type { Exchange, TaxiiEnv } from '../exchange.ts';

const MAX_USERNAME_LENGTH = 256;
const MAX_PASSWORD_LENGTH = 1024;
const MAX_COLLECTION_NAME_LENGTH = 300;

const grant = z.union(
  [word(['read', 'modify']), z.array(word(['read', 'write']))],
  'must be read, modify, or a list drawn from read and write',
);

const newAccount = z.strictObject({
  username: line(MAX_USERNAME_LENGTH).refine(
    (value) => !value.includes(':'),
    'must not contain a colon, which Basic authentication cannot carry',
  ),
  password: text(MAX_PASSWORD_LENGTH).min(1),
  is_admin: flag().default(false),
  permissions: z.record(text(MAX_COLLECTION_NAME_LENGTH), grant).default({}),
});

export function accountRoutes({ db, hasher }: Exchange): Hono<TaxiiEnv> {
  return new Hono<TaxiiEnv>()
    .get('/', async (c) => c.json({ accounts: await listAccounts(db) }))
    .post('/', async (c) => {
      const { password, ...account } = parseInput(newAccount, await readJson(c.req.raw), 'field');
      const passwordHash = await hashPassword(hasher, password);
      return c.json(await createAccount(db, { ...account, passwordHash }), 201);
    });
}
