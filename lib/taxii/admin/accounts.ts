import { Hono } from 'hono';
import { z } from 'zod';
import { reaching } from '../../db/pieces.ts';
import { transaction } from '../../db/transaction.ts';
import { flag } from '../../formats/input/fields.ts';
import { parseInput } from '../../formats/input/parse.ts';
import { checkedChanges, requireUnchanged, type Seen, seenField } from '../../formats/input/seen.ts';
import { readJson } from '../../http/body.ts';
import type { Sql } from '../../platform/db.ts';
import { hashPassword } from '../../sign-in/passwords.ts';
import { listAccounts, lockAccount } from '../accounts/accounts.ts';
import { keepingAdministrator } from '../accounts/administrators.ts';
import {
  createAccount,
  deleteAccount,
  rotatePassword,
  setRights,
  updateAccount,
} from '../accounts/changes.ts';
import * as fields from '../accounts/fields.ts';
import { type Grant, type Permissions, rightsIn } from '../accounts/permissions.ts';
import { auditedTransaction, recordGrants } from '../audit/management.ts';
import type { Exchange, TaxiiEnv } from '../exchange.ts';
import { asUuid } from '../uuid.ts';
import { accountImport, importAccounts, MAX_IMPORT_BYTES } from './import-accounts.ts';

const newAccount = z.strictObject({
  username: fields.username,
  password: fields.password,
  is_admin: flag().default(false),
  permissions: fields.permissions.default({}),
  max_tlp: fields.maxTlp.optional(),
  suspended: flag().optional(),
});

const accountChange = z
  .strictObject({
    password: fields.password.optional(),
    is_admin: flag().optional(),
    suspended: flag().optional(),
    max_tlp: fields.maxTlp.optional(),
    ...seenField,
  })
  .refine(
    ({ seen, ...change }) => Object.keys(change).length > 0,
    'must have password, is_admin, max_tlp or suspended',
  );

const grantTarget = z.object({ username: z.string(), collection: fields.collectionKey });
const grant = z.strictObject({ rights: fields.rights });
const manyGrants = z.strictObject({ permissions: fields.permissions, seen: fields.permissions.optional() });

/** Refuses if the rights on a collection in `seen` are neither those nor the wanted ones. */
async function requireSeenRights(
  sql: Sql,
  username: string,
  seen: Permissions,
  wanted: Permissions,
): Promise<void> {
  const held = (await lockAccount(sql, username)).account.permissions;
  const keys = Object.keys(seen);
  const lists = (grantOn: (key: string) => Grant | undefined): Seen =>
    Object.fromEntries(keys.map((key) => [key, rightsIn(grantOn(key))]));
  requireUnchanged(
    lists((key) => seen[key]),
    lists((key) => held[asUuid(key) ?? key]),
    lists((key) => wanted[key] ?? seen[key]),
  );
}

export function accountRoutes({ db, hasher }: Exchange): Hono<TaxiiEnv> {
  return new Hono<TaxiiEnv>()
    .get('/', async (c) => c.json({ accounts: await listAccounts(db) }))
    .post('/', async (c) => {
      const { password, ...account } = parseInput(newAccount, await readJson(c.req.raw), 'field');
      const passwordHash = await hashPassword(hasher, password);
      const created = await auditedTransaction(c, db, (sql) =>
        createAccount(sql, { ...account, passwordHash }),
      );
      return c.json(created, 201);
    })
    .post('/import', async (c) => {
      const body = await readJson(c.req.raw, { bytes: MAX_IMPORT_BYTES });
      const { accounts } = parseInput(accountImport, body, 'field');
      return c.json(await auditedTransaction(c, db, (sql) => importAccounts(sql, accounts)));
    })
    .patch('/:username', async (c) => {
      const { password, ...body } = parseInput(accountChange, await readJson(c.req.raw), 'field');
      const passwordHash = password && (await hashPassword(hasher, password));
      const username = c.req.param('username');
      const account = await auditedTransaction(c, db, (sql) =>
        keepingAdministrator(sql, async () => {
          const change = await checkedChanges(body, async () => (await lockAccount(sql, username)).account);
          if (passwordHash) await rotatePassword(sql, username, passwordHash);
          return updateAccount(sql, username, change);
        }),
      );
      return c.json(account);
    })
    .delete('/:username', async (c) => {
      const username = c.req.param('username');
      return c.json(
        await auditedTransaction(c, db, (sql) =>
          keepingAdministrator(sql, () => deleteAccount(sql, username)),
        ),
      );
    })
    .patch('/:username/permissions', async (c) => {
      const { permissions, seen } = parseInput(manyGrants, await readJson(c.req.raw), 'field');
      const account = await transaction(reaching(db, []), async (sql) => {
        if (seen) await requireSeenRights(sql, c.req.param('username'), seen, permissions);
        const changed = await setRights(sql, c.req.param('username'), permissions);
        await recordGrants(c, sql, permissions);
        return changed;
      });
      return c.json(account);
    })
    .put('/:username/permissions/:collection', async (c) => {
      const { username, collection } = parseInput(grantTarget, c.req.param(), 'parameter');
      const { rights } = parseInput(grant, await readJson(c.req.raw), 'field');
      return c.json(
        await auditedTransaction(c, db, (sql) => setRights(sql, username, { [collection]: rights })),
      );
    });
}
