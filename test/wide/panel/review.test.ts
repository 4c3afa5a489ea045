import { expect, test } from 'vitest';
import { png } from '../../support/png.ts';
import { keyClient, uploadForm } from '../../support/tracker.ts';
import { expectAccessible, press } from './browser.ts';
import { field, record, selectionBar, sighting, useTeam } from './finding-screens.ts';

const { server, browser, team, engagement } = useTeam();

test('the history marks the words that changed, names the key, and restores', async () => {
  const acme = await engagement();
  const steps = Array.from({ length: 30 }, (_, at) => `Step ${at} works without a password.`).join('\n');
  const { id } = await acme.write({ title: 'Open admin', description: steps, severity: 'low' });
  const publisher = await keyClient(server, team.member, {
    name: 'robot',
    pentest_id: acme.id,
    can_publish: true,
  });
  await publisher.patch(`/findings/${id}`, {
    severity: 'high',
    description: steps.replace('15 works', '15 fails'),
  });
  const page = await acme.open(`findings/${id}`, { colorScheme: 'dark' });
  expect(await page.locator('.finding-properties').textContent()).toMatch(/by max with the key robot/);
  await page.getByRole('link', { name: 'History' }).click();
  const history = page.getByRole('list', { name: 'History' });
  expect(await history.textContent()).toMatch(/robot.*13 unchanged lines/s);
  expect(await history.locator('del, ins').allTextContents()).toEqual(['Low', 'High', 'works', 'fails']);
  await expectAccessible(page);
  await press(page, 'Restore the version before');
  await press(page, 'Restore');
  await page.getByText('Restored an earlier version').waitFor();
  expect(await acme.findings()).toMatchObject([{ description: steps, severity: 'low' }]);
});

test('a deleted finding is brought back, from the list or from its own address', async () => {
  browser.forgive(/404/);
  const acme = await engagement();
  const { id, ref } = await acme.write({ title: 'Open admin' });
  const page = await acme.open(`findings/${id}`);
  await press(page, `Delete ${ref}`);
  await page.getByText('You can bring it back').waitFor();
  await press(page, 'Delete');
  await page.getByRole('link', { name: 'Deleted' }).click();
  await page.getByRole('link', { name: 'Open admin' }).waitFor();
  await expectAccessible(page);
  await press(page, 'Bring back');
  await page.getByText('Nothing is deleted').waitFor();

  await team.member.delete(`/findings/${id}`);
  await page.goto(`${server.url}/#/engagements/${acme.id}/findings/${id}`);
  await page.getByText('Brought back').waitFor();
  await expectAccessible(page);
  await press(page, 'Bring back');
  await page.getByRole('button', { name: 'Edit', exact: true }).waitFor();
});

test('a colleague approves the version that they read, and the author is told why they cannot', async () => {
  browser.forgive(/403|412/);
  const acme = await engagement({ review_required: true });
  const { id } = await acme.write({ title: 'Open admin', description: 'Anyone gets in.' });
  const page = await acme.open(`findings/${id}`);
  await page.getByText('This engagement requires review').waitFor();
  await press(page, 'Approve');
  expect(await page.getByRole('alert').textContent()).toMatch(/a colleague must approve it/);
  await field(page, 'Add a comment').fill('Is this **enough**?');
  await page.keyboard.press('Control+Enter');
  await page.locator('strong', { hasText: 'enough' }).waitFor();
  expect(await field(page, 'Add a comment').inputValue()).toBe('');
  await expectAccessible(page);
  await press(page, 'Ask for review');
  await page.getByRole('button', { name: 'Send back' }).waitFor();

  const theirs = await acme.open('findings?review=in_review', { as: team.member });
  await theirs.getByRole('link', { name: 'Open admin' }).click();
  await theirs.getByText('enough').waitFor();
  expect(await theirs.getByRole('button', { name: /Delete.*comment/ }).count()).toBe(0);
  await team.owner.patch(`/findings/${id}`, { impact: 'Slipped in' });
  await press(theirs, 'Approve');
  expect(await theirs.getByRole('alert').textContent()).toMatch(/has changed since/);
  await theirs.getByText('Slipped in').waitFor();
  await press(theirs, 'Approve');
  await theirs.getByText('Approved by max').waitFor();

  await press(page, 'Delete olive’s comment');
  await press(page, 'Delete');
  await page.getByText('enough').waitFor({ state: 'detached' });
});

test('many findings are changed, merged and deleted from the list', async () => {
  const acme = await engagement();
  await acme.ingest(...['A', 'B', 'C'].map((name) => sighting(name.toLowerCase(), 'x', `Rule ${name}`)));
  const [a, b] = await acme.findings();
  const page = await acme.open('findings');
  const dialog = page.getByRole('dialog');
  await page.getByText('Rule A').waitFor();
  await field(page, 'Select all on this page').check();
  await expectAccessible(page);
  await press(page, 'Change');
  await field(dialog, 'Status').selectOption('open');
  await field(dialog, 'Review').selectOption('in_review');
  await field(dialog, 'Assignee').fill('max');
  await press(dialog, 'Change');
  await selectionBar(page).waitFor({ state: 'detached' });
  expect(await acme.findings('status=open&review=in_review&assignee=max&severity=low')).toHaveLength(3);

  for (const { ref } of [a, b]) await field(page, `Select ${ref}`).check();
  await press(page, 'Merge');
  await page.getByRole('radio', { name: 'Rule B' }).check();
  await expectAccessible(page);
  await press(dialog, 'Merge');
  await page.getByText('1–2 of 2').waitFor();
  expect(await acme.findings('deleted=true')).toMatchObject([{ id: a.id, merged_into: b.id }]);

  await field(page, 'Select all on this page').check();
  await press(page, 'Delete');
  await press(dialog, 'Delete');
  await page.getByText('No findings yet').waitFor();
});

test('a suggested group is merged without the member that was unticked', async () => {
  const acme = await engagement();
  for (const name of ['A', 'B', 'C'])
    await acme.write({
      title: `${name} CVE-2021-41773`,
      references: 'CVE-2021-41773',
      status: 'draft',
      source: name,
      locations: ['192.0.2.1:80/tcp'],
    });
  const [a, b, c] = await acme.findings();
  const page = await acme.open('triage?tab=groups');
  await field(page, `Include ${c.ref}`).uncheck();
  await field(page, `Keep ${b.ref}`).check();
  await expectAccessible(page);
  await press(page, `Merge 1 into ${b.ref}`);
  await page.getByText('Merged into').waitFor();
  expect(await acme.findings('deleted=true')).toMatchObject([{ id: a.id, merged_into: b.id }]);
});

test("an agent's proposals are read, and accepted or rejected", async () => {
  const acme = await engagement();
  const { id, ref } = await acme.write({ title: 'Open admin', impact: 'An attacker reads data.' });
  const path = `/findings/${id}`;
  const agent = await keyClient(server, team.member, { name: 'robot', pentest_id: acme.id });
  await agent.patch(path, { impact: 'An attacker changes data.' });
  await agent.post(`${path}/attachments`, uploadForm(png(200, 80), 'shot.png'));
  await agent.post(`${acme.path}/findings/bulk`, {
    finding_ids: [id],
    status: 'false_positive',
    reason: 'It is a decoy',
  });
  await agent.delete(path);
  await team.owner.patch(path, { impact: 'An attacker reads all data.' });

  const page = await acme.open(`findings/${id}`);
  await page.getByText('It is a decoy').waitFor();
  await expectAccessible(page);
  await page.getByRole('link', { name: /^Proposals 4/ }).click();
  await page.getByRole('heading', { name: 'Proposals', exact: true }).waitFor();
  const edit = record(page, `${ref}: Change impact`);
  await expect.poll(() => edit.textContent()).toMatch(/max with the key robot.*Outdated/);
  await page.locator('img[src^="blob:"]').waitFor();
  await expectAccessible(page);
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Download shot.png')]);
  expect(download.suggestedFilename()).toBe('shot.png');

  await press(record(page, `${ref}: Attach shot.png`), 'Accept');
  await page.getByText('1–3 of 3').waitFor();
  await press(edit, 'Accept and overwrite');
  await press(page, 'Overwrite');
  await page.getByText('1–2 of 2').waitFor();
  await field(page, 'Select all on this page').check();
  await page.getByText('2 selected').waitFor();
  await press(selectionBar(page), 'Reject');
  await page.getByText('No proposals wait').waitFor();
  expect(await team.owner.get(path)).toMatchObject({ status: 'open', impact: 'An attacker changes data.' });
  expect((await team.owner.get(`${path}/attachments`)).total).toBe(1);
  await page.getByRole('link', { name: 'Rejected' }).click();
  await page.getByText('Rejected by olive').first().waitFor();
  await expectAccessible(page);
});
