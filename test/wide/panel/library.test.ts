import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { newPentest, setUpOwner } from '../../support/tracker.ts';
import { expectAccessible, press, useBrowser } from './browser.ts';

const server = useServer();
const browser = useBrowser(server);
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

test('a finding is previewed, saved to the library and used in another engagement', async () => {
  const first = await newPentest(owner, { client: 'Globex' });
  const { id } = await owner.post(`${first.path}/findings`, {
    title: 'XSS at Globex',
    severity: 'high',
    impact: 'Hurts Globex',
    remediation: 'Ask vendor.com, not vendor.com or pay.initrode.com',
  });
  const page = await browser.open(`/engagements/${first.id}/findings/${id}`, { as: owner });
  await page.getByRole('button', { name: 'Save to library' }).click();
  expect(await page.getByLabel('Title', { exact: true }).inputValue()).toBe('XSS at [client]');
  await page.getByLabel('Remediation', { exact: true }).fill('Do ask [host], not [host] or [host]');
  await page.getByRole('button', { name: 'Undo vendor.com' }).first().click();
  await page.getByRole('button', { name: 'Undo pay.initrode.com' }).click();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Replace pay.initrode.com' }).click();
  await page.getByLabel('Title', { exact: true }).fill('Stored XSS');
  await page.getByRole('button', { name: 'Save', exact: true }).click();
  await page.getByRole('heading', { name: 'Stored XSS' }).waitFor();

  const second = await newPentest(owner, { client: 'Initech' });
  const next = await browser.open(`/engagements/${second.id}/findings/new?asset=a.example`, { as: owner });
  await next.getByRole('link', { name: 'From library' }).click();
  await next.getByRole('link', { name: 'Stored XSS' }).click();
  await next.getByRole('button', { name: /^(Create|Save)/ }).click();
  await next.getByRole('heading', { name: 'Stored XSS' }).waitFor();
  expect((await owner.get(`${second.path}/findings`)).items).toMatchObject([
    {
      severity: 'high',
      affected_asset: 'a.example',
      impact: 'Hurts Initech',
      remediation: 'Do ask vendor.com, not [host] or [host]',
    },
  ]);
});

test('a write-up is scored with the calculator', async () => {
  const page = await browser.open('/library', { as: owner });
  await press(page, 'New write-up');
  await page.getByLabel('Title', { exact: true }).fill('Scored');
  await page.getByLabel('CVSS version').selectOption('4.0');
  await page
    .getByRole('group', { name: 'Confidentiality of the vulnerable system' })
    .getByText('High')
    .click();
  await page.getByRole('option', { name: 'High, from the score' }).waitFor({ state: 'attached' });
  await expectAccessible(page);
  await press(page, 'Save');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect((await owner.get('/library?q=Scored')).items).toMatchObject([
    { severity: 'high', cvss_score: 8.7, cvss_version: '4.0' },
  ]);
});

async function editWriteUp() {
  browser.forgive(/412/);
  const { id } = await owner.post('/library', {
    title: 'Open redirect',
    description: 'First',
    severity: 'low',
  });
  const page = await browser.open(`/library/${id}`, { as: owner });
  await press(page, 'Edit');
  await page.getByLabel('Description', { exact: true }).fill('Mine');
  return { page, path: `/library/${id}` };
}

test("a colleague's change to another field of a write-up is kept without a question", async () => {
  const { page, path } = await editWriteUp();
  await page.getByLabel('CVSS vector').fill('CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H');
  await owner.patch(path, { impact: 'Theirs', severity: 'medium' });
  await press(page, 'Save');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(await owner.get(path)).toMatchObject({
    description: 'Mine',
    impact: 'Theirs',
    severity: 'medium',
    cvss_score: 9.8,
  });
});

test('the second editor of a write-up chooses in each field that both changed, also after a reload', async () => {
  const { page, path } = await editWriteUp();
  await page.getByLabel('Title', { exact: true }).fill('My title');
  await owner.patch(path, { title: 'Their title', description: 'Theirs' });
  await press(page, 'Save');
  await page.getByText('Someone changed this write-up').waitFor();
  await expectAccessible(page);
  expect((await owner.get(path)).description).toBe('Theirs');

  await page.reload();
  await press(page, 'Edit');
  await page.getByRole('region', { name: 'Two versions of Title' }).getByText('Take theirs').click();
  await press(page, 'Keep both');
  await press(page, 'Save');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(await owner.get(path)).toMatchObject({ title: 'Their title', description: 'Mine\n\nTheirs' });
});
