import { expect, test } from 'vitest';
import { keyClient } from '../../support/tracker.ts';
import { expectAccessible, press } from './browser.ts';
import { field, record, selectionBar, sighting, urlOf, useTeam } from './finding-screens.ts';

const { server, browser, team, engagement } = useTeam();

/** What coming back to the tab does. */
const refetch = (page) => page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')));
const refusal = (page) =>
  page
    .getByRole('alert')
    .filter({ hasText: /has changed/ })
    .waitFor();
const evidence = (text) => ({ evidence: expect.stringContaining(text) });
const idle = (page) => page.locator('[aria-busy=true]').first().waitFor({ state: 'detached' });

async function drafted(...lines) {
  browser.forgive(/412/);
  const acme = await engagement();
  await acme.ingest(...lines);
  return acme;
}

test('a draft is not accepted with evidence that came after it was shown', async () => {
  const acme = await drafted(sighting('a', 'cookie one'), sighting('b'));
  const page = await acme.open('triage');
  await page.getByText('cookie one').waitFor();
  await idle(page);
  await acme.ingest(sighting('a', 'cookie two'));
  await page.keyboard.press('a');
  await refusal(page);
  await page.getByText('cookie two').waitFor();
  expect(await acme.findings()).toMatchObject([{ status: 'draft' }]);

  await acme.ingest(sighting('a', 'cookie three'));
  await press(record(page, urlOf('b')), 'False positive');
  await page.getByText('Read it again before you decide').waitFor();
  await page.getByText('cookie three').waitFor();
  await idle(page);
  await page.keyboard.press('a');
  await page.getByText('No drafts to triage').waitFor();
  expect((await acme.places())[0]).toMatchObject({ state: 'confirmed', ...evidence('cookie three') });
});

test('the address chooses the draft that Accept acts on', async () => {
  const acme = await drafted(sighting('a', 'of one', 'One'), sighting('a', 'of two', 'Two'));
  const [one, two] = await acme.findings();
  const page = await acme.open(`triage?finding=${one.id}`);
  await page.getByText('of one').waitFor();
  await page.goto(`${server.url}/#/engagements/${acme.id}/triage?finding=${two.id}`);
  await page.getByText('of two').waitFor();
  await idle(page);
  await press(page, 'Accept A');
  await page.waitForURL(new RegExp(`finding=${one.id}$`));
  expect(await acme.findings()).toMatchObject([{ status: 'draft' }, { status: 'open' }]);
});

test('a place is decided as it was shown, or as it was ticked', async () => {
  const acme = await drafted(sighting('a', 'first'));
  await acme.acceptFirst();
  await acme.ingest(sighting('a', 'offer one'), sighting('b', 'b one'), sighting('c', 'c one'));
  const page = await acme.open('triage?tab=places');
  const [a, b] = ['a', 'b'].map((host) => record(page, urlOf(host)));
  await a.getByText('offer one').waitFor();
  await acme.ingest(sighting('a', 'offer two'));
  await press(a, 'Accept later evidence');
  await refusal(a);
  await a.getByText('offer two').waitFor();
  await acme.ingest(sighting('b', 'b two'));
  await press(b, 'Confirm');
  await refusal(b);
  await b.getByText('b two').waitFor();

  await field(page, 'Select all on this page').check();
  await acme.ingest(sighting('c', 'c two'));
  await refetch(page);
  await page.getByText(`Changed since you selected: ${urlOf('c')}`).waitFor();
  await expectAccessible(page);
  await press(selectionBar(page), 'Confirm, keep accepted evidence');
  await refusal(selectionBar(page));
  expect(await acme.places('state=proposed')).toHaveLength(3);
  await press(page, 'Select the new version');
  await press(selectionBar(page), 'Confirm, take later evidence');
  await page.getByText('No places wait').waitFor();
  expect(await acme.places()).toMatchObject(['offer two', 'b two', 'c two'].map(evidence));
});

test('a refusal is told although the place has left the queue', async () => {
  const acme = await drafted(sighting('a'));
  const { id } = await acme.acceptFirst();
  await acme.ingest(sighting('b'));
  const page = await acme.open('triage?tab=places');
  await page.getByText('Seen on b').waitFor();
  await team.member.patch(`/findings/${id}/occurrences/${(await acme.places())[1].id}`, {
    state: 'confirmed',
  });
  await press(page, 'False positive');
  await page.getByText('No places wait').waitFor();
  await page.getByText('your change was not made').waitFor();
});

test("a trim or a note does not undo a colleague's, also after a reload", async () => {
  const acme = await drafted(sighting('a', 'cookie=1 password=2'));
  const { id } = await acme.acceptFirst();
  const path = `/findings/${id}/occurrences/${(await acme.places())[0].id}`;
  const page = await acme.open(`findings/${id}`);
  await press(page, `Edit the evidence for ${urlOf('a')}`);
  await field(page, 'Evidence').fill('cookie=x password=2');
  await team.member.patch(path, { evidence: 'cookie=1 password=x' });
  await page.reload();
  await press(page, `Edit the evidence for ${urlOf('a')}`);
  await press(page, 'Save');
  await refusal(page);
  expect(await field(page, 'Their version').textContent()).toContain('cookie=1 password=x');
  expect(await field(page, 'Evidence').inputValue()).toBe('cookie=x password=2');
  await expectAccessible(page);
  await field(page, 'Evidence').fill('both gone');
  await press(page, 'Save');
  await record(page, urlOf('a')).locator('details').getByText('both gone').waitFor();

  await press(page, `Note for ${urlOf('a')}`);
  await field(page, 'Note').fill('mine');
  await team.member.patch(path, { note: 'from max' });
  await refetch(page);
  await page.getByText('from max').waitFor();
  await press(page, 'Save');
  await field(page, 'Their version').getByText('from max').waitFor();
  await press(page, 'Save');
  await expect.poll(() => team.owner.get(path)).toMatchObject({ note: 'mine', evidence: 'both gone' });
});

test('a bulk approval is for the versions that were ticked, and a restore for the one that was read', async () => {
  browser.forgive(/412/);
  const acme = await engagement();
  const { id, ref } = await acme.write({ title: 'Open admin' });
  const page = await acme.open('findings', { as: team.member });
  const dialog = page.getByRole('dialog');
  async function approve() {
    await press(page, 'Change');
    await field(dialog, 'Review').selectOption('approved');
    await press(dialog, 'Change');
  }
  await field(page, `Select ${ref}`).check();
  await team.owner.patch(`/findings/${id}`, { title: 'Slipped in' });
  await refetch(page);
  await page.getByText('Slipped in').waitFor();
  await approve();
  await refusal(dialog);
  await press(dialog, 'Cancel');
  await press(page, 'Select the new version');
  await approve();
  await selectionBar(page).waitFor({ state: 'detached' });

  await page.goto(`${server.url}/#/engagements/${acme.id}/findings/${id}?tab=history`);
  const headlines = page.getByRole('list', { name: 'History' }).locator('.record-name > strong');
  await expect.poll(() => headlines.allTextContents()).toEqual(['Approved', 'Edited']);
  await page.getByRole('button', { name: 'Restore the version before' }).last().click();
  await team.owner.patch(`/findings/${id}`, { impact: 'Later work' });
  await refetch(page);
  await page.getByText('Later work').waitFor();
  await press(dialog, 'Restore');
  await refusal(dialog);
});

test('the editor accepts a draft only with the places that it has shown', async () => {
  const acme = await drafted(sighting('a'));
  const page = await acme.open(`findings/${(await acme.findings())[0].id}`);
  await press(page, 'Edit');
  await field(page, 'Status').selectOption('open');
  await field(page, 'Impact').fill('typed');
  await page.getByText('Seen on a').waitFor();
  await acme.ingest(sighting('b'));
  await press(page, 'Save');
  await refusal(page);
  await page.getByText('Seen on b').waitFor();
  await expectAccessible(page);
  expect(await acme.findings()).toMatchObject([{ status: 'draft' }]);
  await press(page, 'Save');
  await page.getByRole('button', { name: 'Edit', exact: true }).waitFor();
  expect(await acme.findings()).toMatchObject([{ status: 'open', impact: 'typed' }]);
});

test('a proposal shows what it publishes, and is accepted only as it was shown', async () => {
  const acme = await drafted(sighting('a', 'cookie one', 'Exposed panel', { description: 'Anyone gets in' }));
  const [{ id }] = await acme.findings();
  const agent = await keyClient(server, team.member, { pentest_id: acme.id });
  await agent.patch(`/findings/${id}`, { status: 'open' });
  const page = await acme.open('proposals');
  await page.getByText('Anyone gets in').waitFor();
  await record(page, urlOf('a')).getByText('cookie one').waitFor();
  await expectAccessible(page);
  await acme.ingest(sighting('a', 'cookie two'));
  await press(page, 'Accept');
  await refusal(page);
  await page.getByText('cookie two').waitFor();
  await press(page, 'Accept');
  await page.getByText('No proposals wait').waitFor();

  await team.owner.post(`${acme.path}/assets`, {
    kind: 'domain',
    value: 'c.example.com',
    scope: 'out_of_scope',
  });
  await acme.ingest(sighting('c'));
  await agent.patch(`/findings/${id}/occurrences/${(await acme.places())[1].id}`, { state: 'confirmed' });
  await refetch(page);
  await expect.poll(() => record(page, urlOf('c')).textContent()).toMatch(/Out of scope.*Seen on c/s);
  expect(await record(page, urlOf('a')).count()).toBe(0);
});

test('an overwrite takes only what its dialog opened with', async () => {
  browser.forgive(/412/);
  const acme = await engagement();
  const path = `/findings/${(await acme.write({ title: 'Open admin', impact: 'first' })).id}`;
  const agent = await keyClient(server, team.member, { pentest_id: acme.id });
  await agent.patch(path, { impact: 'proposed' });
  await team.owner.patch(path, { impact: 'second' });
  const page = await acme.open('proposals');
  await press(page, 'Accept and overwrite');
  await team.member.patch(path, { impact: 'third' });
  await refetch(page);
  await page.getByText('third').waitFor();
  await press(page, 'Overwrite');
  await refusal(page);
  expect((await team.owner.get(path)).impact).toBe('third');
});
