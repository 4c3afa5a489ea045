import { afterAll, afterEach, expect, test } from 'vitest';
import { freePorts } from '../../support/daemon.ts';
import { startProvider } from '../../support/provider.ts';
import { useServer } from '../../support/server.ts';
import { setupTokenOf, signOnSteps } from '../../support/sign-on.ts';
import { PASSWORD } from '../../support/tracker.ts';
import { expectAccessible, press, useBrowser } from './browser.ts';

const [port] = await freePorts(1);
const domain = `http://127.0.0.1:${port}`;
// Under another name, so that the browser treats it as another site.
const provider = await startProvider(`${domain}/`, 'localhost');
const server = useServer({
  args: ['--port', String(port)],
  settings: { domain, oidc: { ...provider.settings, timeout_secs: 3 }, password_sign_in: false },
});
const browser = useBrowser(server);
const { signOn } = signOnSteps(server, provider);
afterEach(() => provider.mend());
afterAll(() => provider.stop());

async function answer(page, subject, button = 'Allow') {
  await page.getByLabel('Subject').fill(subject);
  await press(page, button);
}

test('the first owner is linked, returns to the page asked for, and keeps typed text when the session ends', async () => {
  browser.forgive(new RegExp(`request: ${provider.issuer}|status of 401`));
  provider.people['olive-1'] = { preferred_username: 'olive', email: 'olive@firm.example' };
  const first = await browser.open('/');
  const entries = {
    Organization: 'Red Team',
    Username: 'olive',
    Password: PASSWORD,
    'Set-up token': setupTokenOf(server),
  };
  for (const [label, text] of Object.entries(entries))
    await first.getByLabel(label, { exact: true }).fill(text);
  await press(first, 'Create organization');
  await answer(first, 'olive-1');
  await first.getByText('You sign in as olive@firm.example').waitFor();
  await expectAccessible(first);

  provider.rotateKeys();
  const page = await browser.open('/settings/organization');
  await press(page, 'Sign in with Acme ID');
  await answer(page, 'olive-1');
  await press(page, 'Rename');
  const name = page.getByLabel('Name', { exact: true });
  await name.fill('Unsaved Team');
  expect(page.url()).toBe(`${domain}/#/settings/organization`);

  await page.request.delete(`${domain}/api/v1/session`);
  await name.press('Enter');
  await press(page, 'Sign in with Acme ID');
  await page.getByText('Your session has ended').waitFor({ state: 'detached' });
  await name.press('Enter');
  const { browser: owner } = await signOn('olive-1');
  await expect.poll(async () => (await owner.get('/me')).org.name).toBe('Unsaved Team');
});

test('a namesake is refused, outlasts a failing provider, and joins by invitation', async () => {
  browser.forgive(new RegExp(`request: ${provider.issuer}|status of (403|503)`));
  provider.people.namesake = provider.people['olive-1'];
  const page = await browser.open('/');
  await press(page, 'Sign in with Acme ID');
  await answer(page, 'namesake');
  await page.getByText('No Parapet user is linked').waitFor();
  await expectAccessible(page);

  await press(page, 'Try another account');
  await answer(page, '', 'Deny');
  await page.getByText('refused the sign-in').waitFor();
  provider.faults['/token'] = () => undefined;
  await press(page, 'Try another account');
  await answer(page, 'namesake');
  await page.getByText('did not answer').waitFor();
  provider.mend();

  const { browser: owner } = await signOn('olive-1');
  const invited = await browser.open((await owner.post('/orgs/1/invitations', {})).url.split('#')[1]);
  await invited.getByText('ask the operator to link it first').waitFor();
  expect(await invited.getByRole('button').allInnerTexts()).toEqual(['Join with Acme ID']);
  await press(invited, 'Join with Acme ID');
  await answer(invited, 'namesake');
  await invited.getByText('olive2').waitFor();
  expect(invited.url()).toBe(`${domain}/#/`);
});
