import jsQR from 'jsqr';
import { beforeAll, expect, test } from 'vitest';
import { codeOf, enrol } from '../../support/second-factor.ts';
import { useServer } from '../../support/server.ts';
import { newPentest, PASSWORD, setUpOwner, signIn } from '../../support/tracker.ts';
import { expectAccessible, press, useBrowser } from './browser.ts';

const server = useServer();
const browser = useBrowser(server);
let owner: Awaited<ReturnType<typeof setUpOwner>>;
let org: { id: number };
let ownersCodes: string[];

beforeAll(async () => {
  owner = await setUpOwner(server);
  ({ org } = await owner.get('/me'));
  ownersCodes = (await enrol(owner)).recoveryCodes;
});

/** Reads the QR code from a picture of the screen, as a phone would. */
async function scan(page) {
  const picture = await page.getByRole('img', { name: /QR code/ }).screenshot();
  const { pixels, width, height } = await page.evaluate(
    async (bytes) => {
      const bitmap = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const { width, height } = bitmap;
      const context = new OffscreenCanvas(width, height).getContext('2d');
      context.drawImage(bitmap, 0, 0);
      return { pixels: context.getImageData(0, 0, width, height).data, width, height };
    },
    [...picture],
  );
  return new URL(jsQR(pixels, width, height).data);
}

test('a member is made to enrol, then signs in with a code, and loses nothing that was typed', async () => {
  browser.forgive(/40[13]/);
  const { id, path } = await newPentest(owner);
  await owner.post(`/orgs/${org.id}/members`, { username: 'tom', password: PASSWORD });
  const view = `/engagements/${id}/settings`;
  const page = await browser.open(view, { as: await signIn(server, 'tom'), colorScheme: 'dark' });
  await press(page, 'Edit details');
  await page.getByLabel('Description').fill('Unsaved');
  await owner.patch(`/orgs/${org.id}`, { require_second_factor: true });
  await page.evaluate(() => dispatchEvent(new Event('online')));

  await page.getByLabel('Password').fill(PASSWORD);
  await press(page, 'Continue');
  const secret = (await scan(page)).searchParams.get('secret');
  const top = page.getByRole('dialog', { name: /second factor|session has ended/ });
  expect((await top.locator('code').textContent()).replaceAll(' ', '')).toBe(secret);
  await expectAccessible(page);
  await top.getByLabel('Code', { exact: true }).fill(codeOf(secret));
  await press(page, 'Switch on');
  const codes = (await top.locator('pre').textContent()).split('\n');
  await press(page, 'Done');

  await page.context().clearCookies();
  await page.evaluate(() => dispatchEvent(new Event('online')));
  await page.getByLabel('Password').fill(PASSWORD);
  await press(page, 'Sign in');
  await top.getByLabel('Code').fill('wrong');
  await press(page, 'Verify');
  await page.getByText(/^Code is wrong/).waitFor();
  await top.getByLabel('Code').fill(codes[0]);
  await press(page, 'Verify');
  await press(page, 'Save');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect((await owner.get(path)).description).toBe('Unsaved');

  await page.goto(`${server.url}/#/settings/second-factor`);
  await page.getByText('You have 9 left.').waitFor();
});

test('the code step outlasts a reload, and a required factor is set up before the panel opens', async () => {
  browser.forgive(/40[13]/);
  await owner.patch(`/orgs/${org.id}`, { require_second_factor: true });
  const page = await browser.open('/settings/second-factor');
  await page.getByLabel('Username').fill('olive');
  await page.getByLabel('Password').fill(PASSWORD);
  await press(page, 'Sign in');
  await page.getByLabel('Code').waitFor();
  await page.reload();
  await page.getByLabel('Code').fill(ownersCodes[0]);
  await press(page, 'Verify');
  await press(page, 'Switch off');
  await page.getByRole('dialog').getByLabel('Code').fill(ownersCodes[1]);
  await page.keyboard.press('Enter');
  await page.getByRole('dialog', { name: 'Set up a second factor' }).waitFor();

  await page.goto(`${server.url}/#/settings/organization`);
  await page.reload();
  await page.getByRole('heading', { name: 'Set up a second factor', level: 1 }).waitFor();
  await page.getByLabel('Password').fill(PASSWORD);
  await press(page, 'Continue');
  await page.getByLabel('Code', { exact: true }).fill(codeOf((await scan(page)).searchParams.get('secret')));
  await press(page, 'Switch on');
  await press(page, 'Done');
  await press(page, 'Stop requiring it');
  await page.getByText('A second factor is optional.').waitFor();
});
