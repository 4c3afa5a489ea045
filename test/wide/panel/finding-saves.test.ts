// A finding and its evidence are saved whole, or stay in the editor.
import { expect, test } from 'vitest';
import { png } from '../../support/png.ts';
import { uploadForm } from '../../support/tracker.ts';
import { workIn } from '../../support/triage.ts';
import { expectAccessible, press } from './browser.ts';
import { field, selectionBar, useTeam } from './finding-screens.ts';

const { browser, team, engagement } = useTeam();

const button = (page, name) => page.getByRole('button', { name, exact: true });
const attached = async ({ id }) => (await team.owner.get(`/findings/${id}/attachments`)).items;
const read = ({ id }) => team.owner.get(`/findings/${id}`);

/** Pastes pictures. One that is named `huge.png` is over the limit. */
async function paste(target, ...names) {
  await target.focus();
  await target.evaluate(
    (element, [names, bytes]) => {
      const clipboardData = new DataTransfer();
      for (const name of names) {
        const content = name === 'huge.png' ? new Uint8Array(26 * 2 ** 20) : Uint8Array.from(bytes);
        clipboardData.items.add(new File([content], name, { type: 'image/png' }));
      }
      element.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
    },
    [names, [...png(40, 30)]],
  );
}

async function pasteInto(box, ...names) {
  await paste(box, ...names);
  await expect.poll(() => box.inputValue()).toContain(`![${names.at(-1).replace('.png', '')}]`);
}

async function deleteTile(page, name) {
  await press(page, `Delete ${name}`);
  await press(page.getByRole('dialog'), 'Delete');
}

async function save(page, name = 'Save') {
  await press(page, name);
  await button(page, 'Edit').waitFor();
}

/** Cuts the next request of this method to a finding, after or before the server has it. */
async function cutNext(page, method, { arrives }) {
  browser.forgive(/ERR_FAILED|422/);
  let isCut = false;
  await page.route(/\/findings(\/\d+)?$/, async (route) => {
    if (isCut || route.request().method() !== method) return route.fallback();
    isCut = true;
    if (arrives) await route.fetch();
    await route.abort();
  });
}

async function editing(fields = {}) {
  const acme = await engagement();
  const finding = await acme.write({ title: 'XSS', ...fields });
  const page = await acme.open(`findings/${finding.id}`);
  await press(page, 'Edit');
  return { acme, finding, page };
}

test("a save right after a paste leaves no draft that would erase a colleague's paragraph", async () => {
  const { acme, finding, page } = await editing();
  const uploading = page.waitForRequest(/uploads$/);
  let proceed: (value?: unknown) => void;
  const held = new Promise((resolve) => {
    proceed = resolve;
  });
  await page.route(/uploads$/, (route) => held.then(() => route.continue()));
  // The save comes before the browser has read the file.
  await page.evaluate(() => {
    File.prototype.arrayBuffer = () => new Promise(() => {});
  });
  await paste(field(page, 'Description'), 'image.png');
  await page.keyboard.press('Control+Enter');
  await uploading;
  await press(page, 'Caption image.png');
  await field(page, 'Caption').fill('The alert');
  await press(page, 'Save caption');
  expect(await attached(finding)).toEqual([]);
  proceed();
  await button(page, 'Edit').waitFor();
  expect(await workIn(team.owner, acme).report()).toContain('Figure 1. The alert');

  const description = `${(await read(finding)).description}\nTheirs`;
  await team.member.patch(`/findings/${finding.id}`, { description });
  await press(page, 'Edit');
  await field(page, 'Impact').fill('Mine');
  await save(page);
  expect(await read(finding)).toMatchObject({ description, impact: 'Mine' });
  expect(description).toContain(`attachment:${(await attached(finding))[0].id})`);
});

test('Discard takes back a paste and a deletion, and Save deletes a tile with its reference', async () => {
  const acme = await engagement();
  const finding = await acme.write({ title: 'XSS' });
  const { id } = await team.owner.post(
    `/findings/${finding.id}/attachments`,
    uploadForm(png(4, 3), 'old.png'),
  );
  const description = `Before\n![old](attachment:${id})\nAfter`;
  await team.owner.patch(`/findings/${finding.id}`, { description });
  const page = await acme.open(`findings/${finding.id}`);
  await button(page, 'Caption old.png').waitFor();
  await paste(page.locator('main'), 'stray.png');
  await pasteInto(field(page, 'Impact'), 'wrong.png');
  await deleteTile(page, 'old.png');
  expect(await field(page, 'Description').inputValue()).toBe('Before\nAfter');
  await expectAccessible(page);
  await press(page, 'Discard changes');
  await press(page, 'Discard');
  await button(page, 'Edit').waitFor();
  expect(await attached(finding)).toMatchObject([{ id }]);
  expect(await read(finding)).toMatchObject({ description, impact: null });

  await press(page, 'Edit');
  await field(page, 'Impact').focus();
  await pasteInto(field(page, 'Impact'), 'undone.png');
  await button(page, 'Caption undone.png').waitFor();
  await page.keyboard.press('Control+z');
  await button(page, 'Caption undone.png').waitFor({ state: 'detached' });
  await deleteTile(page, 'old.png');
  await save(page);
  expect([await attached(finding), (await read(finding)).description]).toEqual([[], 'Before\nAfter']);
});

test("a picture pasted into a place's evidence waits for Save too", async () => {
  const acme = await engagement();
  const finding = await acme.write({ title: 'XSS', locations: ['here'] });
  const page = await acme.open(`findings/${finding.id}`);
  const dialog = page.getByRole('dialog');
  for (const [name, answer] of [
    ['wrong.png', 'Cancel'],
    ['right.png', 'Save'],
  ]) {
    await press(page, 'Edit the evidence for here');
    await pasteInto(field(dialog, 'Evidence'), name);
    await press(dialog, answer);
    if (answer === 'Cancel') await press(page, 'Discard');
    await dialog.waitFor({ state: 'detached' });
  }
  const files = await attached(finding);
  expect(files).toMatchObject([{ name: 'right.png' }]);
  expect(await acme.places()).toMatchObject([{ evidence: `![right](attachment:${files[0].id})\n` }]);
});

test.each([true, false])(
  'a cut creation (arrives: %s), a reload and an edit give one finding with each file once',
  async (arrives) => {
    const acme = await engagement();
    const page = await acme.open('findings/new');
    await field(page, 'Title').fill('First');
    await pasteInto(field(page, 'Description'), 'a.png', 'huge.png', 'wrong.png');
    await page.getByText('huge.png: It is larger than the limit of 25 MiB').waitFor();
    await cutNext(page, 'POST', { arrives });
    await press(page, 'Create finding');
    await page.getByText('could not be reached').waitFor();
    await page.reload();
    await page.getByText('may exist already').waitFor();
    await field(page, 'Title').fill('Second');
    await deleteTile(page, 'wrong.png');
    await pasteInto(field(page, 'Description'), 'b.png');
    await save(page, 'Create finding');

    const findings = await acme.findings();
    const files = await attached(findings[0]);
    expect(files).toMatchObject([{ name: 'a.png' }, { name: 'b.png' }]);
    const description = `![a](attachment:${files[0].id})\n![b](attachment:${files[1].id})\n`;
    expect(findings).toMatchObject([{ title: 'Second', description }]);
  },
);

test('a save whose reply was lost is no conflict with the next', async () => {
  const { finding, page } = await editing();
  await field(page, 'Impact').fill('One');
  await pasteInto(field(page, 'Description'), 'a.png');
  await cutNext(page, 'PATCH', { arrives: true });
  await press(page, 'Save');
  await page.getByText('may have arrived').waitFor();
  await field(page, 'Impact').fill('Two');
  await save(page);
  expect([(await read(finding)).impact, (await attached(finding)).length]).toEqual(['Two', 1]);
});

test('From library keeps what was entered, and the next new finding is empty', async () => {
  for (const title of ['Wrong', 'Right'])
    await team.owner.post('/library', { title, description: `${title} text`, severity: 'high' });
  const acme = await engagement();
  const page = await acme.open('findings/new');
  await field(page, 'Title').fill('Mine');
  await field(page, 'Affected asset').fill('a.example');
  await pasteInto(field(page, 'Description'), 'a.png');
  for (const name of ['Wrong', 'Right']) {
    await page.getByRole('link', { name: 'From library' }).click();
    await page.getByRole('link', { name }).click();
    await field(page, 'Impact').fill(`After ${name}`);
  }
  await save(page, 'Create finding');
  const [finding] = await acme.findings();
  const description = `Right text\n\n![a](attachment:${(await attached(finding))[0].id})\n`;
  expect(finding).toMatchObject({
    title: 'Mine',
    affected_asset: 'a.example',
    severity: 'high',
    description,
  });
  await page.locator('a.parent').click();
  await page.getByRole('link', { name: 'New finding' }).click();
  expect(await field(page, 'Title').inputValue()).toBe('');
});

test('a held Enter decides one draft, and the rest are deleted together', async () => {
  const acme = await engagement();
  for (const title of ['One', 'Two', 'Three']) await acme.write({ title, status: 'draft' });
  const page = await acme.open('triage');
  await button(page, 'False positive F').focus();
  for (const _ of [1, 2]) {
    await page.keyboard.down('Enter');
    await page.getByText('2 drafts left').waitFor();
    await page.locator('[aria-busy=true]').first().waitFor({ state: 'detached' });
  }
  await page.keyboard.up('Enter');
  await page
    .getByRole('link', { name: /^Findings/ })
    .first()
    .click();
  await page.getByRole('link', { name: 'Three' }).waitFor();
  expect(await acme.findings('status=draft')).toHaveLength(2);

  await field(page, 'Select all on this page').check();
  await press(selectionBar(page), 'Delete');
  await press(page.getByRole('dialog'), 'Delete');
  await page.getByText('No findings yet').waitFor();
  expect(await acme.findings('deleted=true')).toHaveLength(3);
});
