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

const input = (page, label) => page.getByLabel(label, { exact: true });
const closed = (page) => page.getByRole('dialog').waitFor({ state: 'detached' });

test("a finding's field is defined, filled in, filtered by, and its choice renamed", async () => {
  browser.forgive(/status of 40[09]/);
  await owner.post('/org/fields', { applies_to: 'finding', label: 'Effort', name: 'days_2', type: 'number' });
  await owner.post('/org/fields', { applies_to: 'finding', label: 'Background', type: 'markdown' });
  const pentest = await newPentest(owner);
  await owner.post(`${pentest.path}/findings`, { title: 'Other' });
  const page = await browser.open('/settings/fields', { as: owner });
  const go = (view) => page.goto(`${server.url}/#${view}`);
  await press(page, 'New finding field');
  await input(page, 'Label').fill('Likelihood');
  await input(page, 'Type').selectOption('choice');
  await input(page, 'Choices').fill('Low\nHigh');
  await page.getByLabel('Print it in the report').check();
  await press(page, 'Create');
  await page.getByText('{{fields.likelihood}}').waitFor();
  await expectAccessible(page);

  await go(`/engagements/${pentest.id}/findings/new`);
  await input(page, 'Title').fill('Weak');
  await input(page, 'Likelihood').selectOption('High');
  await input(page, 'Background').fill('It is **old**');
  await input(page, 'Effort').fill('two');
  await page.reload();
  await press(page, 'Create finding');
  await page.getByText('Effort must be a number').waitFor();
  await input(page, 'Effort').fill('2');
  await press(page, 'Create finding');
  await page.locator('strong', { hasText: 'old' }).waitFor();

  const [{ id }] = (await owner.get(`${pentest.path}/findings?q=Weak`)).items;
  await press(page, 'Edit');
  await input(page, 'Background').fill('');
  await input(page, 'Effort').fill('3');
  await owner.patch(`/findings/${id}`, { fields: { days_2: 4 } });
  await press(page, 'Save');
  await page.getByRole('region', { name: 'Two versions of Effort' }).waitFor();
  await press(page, 'Take theirs');
  await press(page, 'Save');
  await page.getByRole('heading', { name: 'Weak' }).waitFor();

  await go(`/engagements/${pentest.id}/findings`);
  await press(page, 'Filter by a field');
  await input(page, 'Field').selectOption('days_2');
  await input(page, 'Condition').selectOption('>=');
  await press(page, 'Filter');
  await page.getByText('Value is required for this condition').waitFor();
  await input(page, 'Value').fill('two');
  await press(page, 'Filter');
  await page.getByText('Value must be a number').waitFor();
  await input(page, 'Field').selectOption('likelihood');
  await input(page, 'Value').selectOption('High');
  await press(page, 'Filter');
  await page.getByText('1–1 of 1').waitFor();

  await go('/settings/report-template');
  for (const tag of ['{{fields.likelihood}}', '{{severity_colour}}', '{{#occurrences}}'])
    await page.getByText(tag, { exact: true }).first().waitFor();
  expect(await page.getByText('{{occurrences}}').count()).toBe(0);

  await page.setViewportSize({ width: 390, height: 800 });
  await go('/settings/fields');
  const button = await page.getByRole('button', { name: 'Delete Background' }).boundingBox();
  const card = await page.locator('.card').first().boundingBox();
  expect(button.x + button.width).toBeLessThan(card.x + card.width - 16);
  await press(page, 'Edit Likelihood');
  await input(page, 'Choices').fill('Low\nLikely');
  await press(page, 'Save');
  await input(page, '“High” becomes').selectOption('Likely');
  await press(page, 'Save');
  await closed(page);
  expect((await owner.get(`/findings/${id}`)).fields).toEqual({ likelihood: 'Likely', days_2: 4 });
});

test("an engagement's fields are saved beside a colleague's, and conflict one by one", async () => {
  browser.forgive(/status of 412/);
  await owner.post('/org/fields', { applies_to: 'engagement', label: 'Contact', in_report: true });
  await owner.post('/org/fields', { applies_to: 'engagement', label: 'Days', type: 'number' });
  const { id, path } = await newPentest(owner, { fields: { days: 5 } });
  const page = await browser.open(`/engagements/${id}/settings`, { as: owner });
  await press(page, 'Edit details');
  await input(page, 'Contact').fill('Ann');
  await expectAccessible(page);
  await owner.patch(path, { fields: { contact: 'Bo', days: 6 } });
  await press(page, 'Save');
  await press(page, 'Keep yours');
  await press(page, 'Save');
  await closed(page);
  await page.getByText('Ann', { exact: true }).waitFor();
  expect((await owner.get(path)).fields).toEqual({ contact: 'Ann', days: 6 });
});
