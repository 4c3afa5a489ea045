import { Hono } from 'hono';
import { z } from 'zod';
import type { Settings } from '../../config/settings.ts';
import { transaction } from '../../db/transaction.ts';
import { line } from '../../formats/input/fields.ts';
import { parseInput } from '../../formats/input/parse.ts';
import { readJson } from '../../http/body.ts';
import { toRefusal } from '../../http/failure.ts';
import type { Sql } from '../../platform/db.ts';
import { type Connection, type HostOptions, withHostDefaults } from '../../platform/host.ts';
import { hashPassword } from '../../sign-in/passwords.ts';
import { type Change, recordChange } from '../audit/record.ts';
import { recordPage } from '../destruction/page.ts';
import { getRecord, listRecords } from '../destruction/records.ts';
import { destructionQuery, recordQuery } from '../destruction/schemas.ts';
import { issueApiKey } from '../identity/api-keys.ts';
import { chooseKeyHolder } from '../identity/key-holder.ts';
import { requirePasswordSignIn } from '../identity/password-switch.ts';
import { resetPassword } from '../identity/passwords.ts';
import { type ApiKey, apiKeyInput, newPassword, orgSlug, username } from '../identity/schemas.ts';
import { requireUser } from '../identity/users.ts';
import type { Member } from '../operations/caller.ts';
import { removeSecondFactor } from '../second-factor/enrolment.ts';
import { relink, unlink } from '../single-sign-on/identities.ts';
import { subject } from '../single-sign-on/schemas.ts';

const KEYS_PATH = '/operator/api-keys';
const RESETS_PATH = '/operator/password-resets';
const FACTOR_RESETS_PATH = '/operator/second-factor-resets';
const LINKS_PATH = '/operator/identity-links';
const UNLINKS_PATH = '/operator/identity-unlinks';
const BY_OPERATOR = { actor: undefined, address: undefined };

const keyRequest = apiKeyInput.omit({ pentest_id: true }).extend({
  username: username.optional(),
  org: orgSlug.optional(),
  pentest: line(200).optional(),
});

const resetRequest = z.strictObject({ username, password: newPassword });
const linkRequest = z.strictObject({ username, subject });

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

/** A user signs in to each of their organizations in the same way, so each one's audit log gets an entry. */
async function recordForUser(
  sql: Sql,
  user: Member['user'],
  command: Pick<Change, 'action' | 'summary' | 'path'>,
  details: object = {},
): Promise<{ username: string }> {
  const input = { username: user.username };
  const memberships = await sql<{ org_id: number }[]>`
    select org_id from tracker_members where user_id = ${user.id}`;
  for (const { org_id } of memberships)
    await recordChange(sql, {
      ...BY_OPERATOR,
      ...command,
      orgId: org_id,
      pentestId: undefined,
      input: { ...input, ...details },
      reply: user,
    });
  return input;
}

async function resetPasswordOf(sql: Sql, name: string, hash: string): Promise<{ username: string }> {
  const user = await requireUser(sql, name);
  await resetPassword(sql, user, hash);
  return recordForUser(sql, user, {
    action: 'parapet reset-password',
    summary: "Reset a user's password from the command line",
    path: RESETS_PATH,
  });
}

async function resetSecondFactorOf(sql: Sql, name: string): Promise<{ username: string }> {
  const user = await requireUser(sql, name);
  await removeSecondFactor(sql, user.id);
  return recordForUser(sql, user, {
    action: 'parapet reset-second-factor',
    summary: "Remove a user's second factor from the command line",
    path: FACTOR_RESETS_PATH,
  });
}

async function linkIdentityOf(
  sql: Sql,
  settings: Settings,
  request: z.output<typeof linkRequest>,
): Promise<{ username: string }> {
  const user = await requireUser(sql, request.username);
  await relink(sql, settings, user, request.subject);
  const summary = 'Link a user to the identity provider from the command line';
  return recordForUser(
    sql,
    user,
    { action: 'parapet link-identity', summary, path: LINKS_PATH },
    { subject: request.subject },
  );
}

async function unlinkIdentityOf(sql: Sql, settings: Settings, name: string): Promise<{ username: string }> {
  const user = await requireUser(sql, name);
  await unlink(sql, settings, user, null);
  return recordForUser(sql, user, {
    action: 'parapet unlink-identity',
    summary: 'Unlink a user from the identity provider from the command line',
    path: UNLINKS_PATH,
  });
}

/** The tracker's local commands. They ask for no credentials, so this must never face a network. */
export function createTrackerOperatorApp(options: HostOptions): Hono<{ Bindings: Connection }> {
  const { db, hasher, logger, settings } = withHostDefaults(options);
  return new Hono<{ Bindings: Connection }>()
    .post(KEYS_PATH, async (c) => {
      const request = parseInput(keyRequest, await readJson(c.req.raw), 'option');
      return c.json(await transaction(db, (sql) => createKey(sql, request)), 201);
    })
    .post(RESETS_PATH, async (c) => {
      requirePasswordSignIn(settings);
      const request = parseInput(resetRequest, await readJson(c.req.raw), 'option');
      const hash = await hashPassword(hasher, request.password);
      return c.json(await transaction(db, (sql) => resetPasswordOf(sql, request.username, hash)));
    })
    .post(FACTOR_RESETS_PATH, async (c) => {
      const request = parseInput(z.strictObject({ username }), await readJson(c.req.raw), 'option');
      return c.json(await transaction(db, (sql) => resetSecondFactorOf(sql, request.username)));
    })
    .post(LINKS_PATH, async (c) => {
      const request = parseInput(linkRequest, await readJson(c.req.raw), 'option');
      return c.json(await transaction(db, (sql) => linkIdentityOf(sql, settings, request)));
    })
    .post(UNLINKS_PATH, async (c) => {
      const request = parseInput(z.strictObject({ username }), await readJson(c.req.raw), 'option');
      return c.json(await transaction(db, (sql) => unlinkIdentityOf(sql, settings, request.username)));
    })
    .get('/operator/destructions', async (c) =>
      c.json(await listRecords(db, undefined, parseInput(destructionQuery, c.req.query(), 'option'))),
    )
    .get('/operator/destructions/record.html', async (c) =>
      recordPage(await getRecord(db, undefined, parseInput(recordQuery, c.req.query(), 'option').id)),
    )
    .onError((error, c) => {
      const { message, status } = toRefusal(error, c.req.raw, logger);
      return c.json({ error: message }, status);
    });
}
