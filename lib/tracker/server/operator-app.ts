import { Hono } from 'hono';
import { z } from 'zod';
import { transaction } from '../../db/transaction.ts';
import { line } from '../../formats/input/fields.ts';
import { parseInput } from '../../formats/input/parse.ts';
import { readJson } from '../../http/body.ts';
import { toRefusal } from '../../http/failure.ts';
import type { Sql } from '../../platform/db.ts';
import { type Connection, type HostOptions, withHostDefaults } from '../../platform/host.ts';
import { hashPassword } from '../../sign-in/passwords.ts';
import { recordChange } from '../audit/record.ts';
import { issueApiKey } from '../identity/api-keys.ts';
import { chooseKeyHolder } from '../identity/key-holder.ts';
import { resetPassword } from '../identity/passwords.ts';
import { type ApiKey, apiKeyInput, newPassword, orgSlug, username } from '../identity/schemas.ts';
import { requireUser } from '../identity/users.ts';

const KEYS_PATH = '/operator/api-keys';
const RESETS_PATH = '/operator/password-resets';
const BY_OPERATOR = { actor: undefined, address: undefined };

const keyRequest = apiKeyInput.omit({ pentest_id: true }).extend({
  username: username.optional(),
  org: orgSlug.optional(),
  pentest: line(200).optional(),
});

const resetRequest = z.strictObject({ username, password: newPassword });

export type OperatorKey = ApiKey & { key: string; org: string };

async function createKey(sql: Sql, request: z.output<typeof keyRequest>): Promise<OperatorKey> {
  const { pentestId, ...holder } = await chooseKeyHolder(sql, request);
  const key = await issueApiKey(sql, holder, { ...request, pentest_id: pentestId });
  await recordChange(sql, {
    ...BY_OPERATOR,
    orgId: holder.org.id,
    pentestId: pentestId ?? undefined,
    action: 'parapet create-api-key',
    summary: 'Issue an API key from the command line',
    path: KEYS_PATH,
    input: { ...request, username: key.username, role: key.role },
    reply: key,
  });
  return { ...key, org: holder.org.slug };
}

async function resetPasswordOf(sql: Sql, name: string, hash: string): Promise<{ username: string }> {
  const user = await requireUser(sql, name);
  await resetPassword(sql, user, hash);
  // The password works in each of the user's organizations, so each one's audit log gets an entry.
  const memberships = await sql<{ org_id: number }[]>`
    select org_id from tracker_members where user_id = ${user.id}`;
  for (const { org_id } of memberships) {
    await recordChange(sql, {
      ...BY_OPERATOR,
      orgId: org_id,
      pentestId: undefined,
      action: 'parapet reset-password',
      summary: "Reset a user's password from the command line",
      path: RESETS_PATH,
      input: { username: user.username },
      reply: user,
    });
  }
  return { username: user.username };
}

/** The tracker's local commands. They ask for no credentials, so this must never face a network. */
export function createTrackerOperatorApp(options: HostOptions): Hono<{ Bindings: Connection }> {
  const { db, hasher, logger } = withHostDefaults(options);
  return new Hono<{ Bindings: Connection }>()
    .post(KEYS_PATH, async (c) => {
      const request = parseInput(keyRequest, await readJson(c.req.raw), 'option');
      return c.json(await transaction(db, (sql) => createKey(sql, request)), 201);
    })
    .post(RESETS_PATH, async (c) => {
      const request = parseInput(resetRequest, await readJson(c.req.raw), 'option');
      const hash = await hashPassword(hasher, request.password);
      return c.json(await transaction(db, (sql) => resetPasswordOf(sql, request.username, hash)));
    })
    .onError((error, c) => {
      const { message, status } = toRefusal(error, c.req.raw, logger);
      return c.json({ error: message }, status);
    });
}
