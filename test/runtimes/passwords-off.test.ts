import { afterAll, expect, test } from 'vitest';
import { startProvider } from '../support/provider.ts';
import { runProgram, useServer } from '../support/server.ts';
import { setUpWithToken, signOnSteps } from '../support/sign-on.ts';
import { type apiClient, expectRefusal, keyClient, PASSWORD } from '../support/tracker.ts';

// Only ever read from a redirect.
const PANEL = 'https://parapet.invalid/';
const OFF = /Passwords are switched off.*API key/;

const provider = await startProvider(PANEL);
const server = useServer({
  ownProcess: true,
  settings: { domain: PANEL, oidc: provider.settings, password_sign_in: false },
});
const { signOn, join, link } = signOnSteps(server, provider);
let owner: ReturnType<typeof apiClient>;
afterAll(() => provider.stop());

function parapet(...args) {
  const database = server.databaseUrl ? ['--database-url', server.databaseUrl] : [];
  const env = {
    SVC_TAXII_DOMAIN: PANEL,
    SVC_TAXII_OIDC_ISSUER: provider.issuer,
    SVC_TAXII_OIDC_CLIENT_ID: 'parapet',
    SVC_TAXII_PASSWORD_SIGN_IN: 'off',
  };
  return runProgram([...args, '--data-dir', server.dataDir, ...database], { env });
}

test('the first owner sets the server up and links their account, which they cannot unlink', async () => {
  owner = await setUpWithToken(server);
  // Until then they cannot sign in again, so their password is what lets them set up a second factor.
  expect((await owner.get('/account/second-factor')).needs_password).toBe(true);
  await owner.post('/account/second-factor', { password: PASSWORD });
  expect((await link(owner, 'olive-1')).status).toBe(200);
  expect((await owner.get('/account/second-factor')).needs_password).toBe(false);
  expect((await signOn('olive-1')).body.role).toBe('owner');
  await expectRefusal(owner.send('DELETE', '/account/identity'), 409, /switched off/);
});

test('no password signs in or is set, while keys and invitations work', async () => {
  const { token } = await owner.post('/orgs/1/invitations', {});
  const olive = { username: 'olive', password: PASSWORD };
  for (const [path, body] of [
    ['/session', olive],
    ['/account/password', { current_password: PASSWORD, new_password: PASSWORD }],
    ['/orgs/1/members', { ...olive, username: 'new' }],
    ['/invitations/accept', { ...olive, token, username: 'new' }],
    ['/invitations/sign-in', { ...olive, token }],
  ])
    await expectRefusal(owner.send('POST', path, body), 403, OFF);
  expect((await parapet('reset-password', '--username', 'olive', '--password', PASSWORD)).stderr).toMatch(
    OFF,
  );
  const login = ['login', '--url', server.url, '--username', 'olive', '--password', PASSWORD];
  expect((await runProgram(login, { program: 'parapet-cli' })).stderr).toMatch(OFF);

  expect((await (await keyClient(server, owner)).get('/me')).auth).toBe('api_key');
  expect((await join('ana-1', { token, username: 'ana' })).body.role).toBe('member');
});

test("the operator replaces and removes a user's link", async () => {
  const { browser } = await signOn('ana-1');
  const linkAna = (subject) => parapet('link-identity', '--username', 'Ana', '--subject', subject);
  expect((await linkAna('olive-1')).stderr).toMatch(/linked to another user/);
  await browser.get('/me');
  expect(await linkAna('007')).toMatchObject({ code: 0, stdout: expect.stringContaining('"ana"') });
  expect((await browser.send('GET', '/me')).status).toBe(401);
  expect((await signOn('ana-1')).status).toBe(403);
  expect((await signOn('007')).body.user.username).toBe('ana');

  expect((await parapet('unlink-identity', '--username', 'ana')).code).toBe(0);
  expect((await signOn('007')).status).toBe(403);
  expect((await owner.get('/audit')).items.map(({ sentence }) => sentence).slice(0, 3)).toEqual([
    'The operator unlinked the member ana from the identity provider',
    'ana signed in through the identity provider',
    'The operator linked the member ana to the subject 007 at the identity provider',
  ]);
});
