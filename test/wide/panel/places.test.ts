import { expect, test } from 'vitest';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { keyClient, uploadForm } from '../../support/tracker.ts';
import { expectAccessible, press } from './browser.ts';
import { field, record, selectionBar, sighting, urlOf, useTeam } from './finding-screens.ts';

const { server, browser, team, engagement } = useTeam();

async function withNews() {
  const acme = await engagement();
  await acme.ingest(sighting('a', 'Cookie: secret'), sighting('b', 'old answer'));
  const finding = await acme.acceptFirst();
  await team.owner.post(`${acme.path}/assets`, {
    kind: 'domain',
    value: 'c.example.com',
    scope: 'out_of_scope',
  });
  await acme.ingest(sighting('b', 'new answer'), sighting('c'));
  return { acme, finding };
}

test("a finding's places are decided, noted and trimmed on its page", async () => {
  const { acme, finding } = await withNews();
  const page = await acme.open(`findings/${finding.id}`);
  const [a, b, c] = ['a', 'b', 'c'].map((host) => record(page, urlOf(host)));
  expect(await b.textContent()).toMatch(
    /From nuclei, import \d+.*Accepted evidence.*old answer.*Later evidence.*new answer/s,
  );
  expect(await c.textContent()).toMatch(/New place.*Out of scope/);
  await expectAccessible(page);

  await press(b, 'Accept later evidence');
  await b.getByText('old answer').waitFor({ state: 'detached' });
  await press(c, 'False positive');
  await c.getByRole('button', { name: 'Confirm' }).waitFor();
  await press(a, `Note for ${urlOf('a')}`);
  await page.getByText('The report does not print it').waitFor();
  await field(page, 'Note').fill('Ask the client');
  await press(page, 'Save');
  await a.locator('.prewrap', { hasText: 'Ask the client' }).waitFor();
  await press(a, `Edit the evidence for ${urlOf('a')}`);
  expect(await field(page, 'Evidence').inputValue()).toContain('Cookie: secret');
  await field(page, 'Evidence').fill('Cookie: **removed**');
  await expectAccessible(page);
  await press(page, 'Save');
  await a.locator('strong', { hasText: 'removed' }).waitFor();
  expect(await acme.places()).toMatchObject([
    { note: 'Ask the client', evidence: 'Cookie: **removed**' },
    { waiting: null, evidence: expect.stringContaining('new answer') },
    { state: 'false_positive' },
  ]);

  await press(a, `Edit the evidence for ${urlOf('a')}`);
  await press(page, 'Return to the scanner’s text');
  await a.locator('.markdown').getByText('Cookie: secret').waitFor();
  await page.getByRole('link', { name: 'History' }).click();
  await page.getByText(`Note at ${urlOf('a')}`).waitFor();
  await expectAccessible(page);
});

test('the places that wait are counted in the sidebar, and decided together across pages', async () => {
  const acme = await engagement();
  await acme.ingest(sighting('first'));
  await acme.acceptFirst();
  const hosts = Array.from({ length: 60 }, (_, at) => sighting(`${at < 34 ? 'ours' : 'theirs'}${at}`));
  await acme.ingest(...hosts, sighting('first', 'x', 'Still a draft'));
  const page = await acme.open('triage?tab=places&page=3', { colorScheme: 'dark' });
  await page.getByRole('link', { name: /^Triage 61/ }).waitFor();
  await page.getByText('51–60 of 60').waitFor();
  await field(page, 'Search places').fill('ours');
  await page.getByText('1–25 of 34').waitFor();
  await field(page, 'Select all on this page').check();
  await press(page, 'Select all 34');
  await page.getByText('34 selected').waitFor();
  await expectAccessible(page);
  await press(selectionBar(page), 'Confirm');
  await press(page, 'Show everything');
  await press(page, 'Next page');
  await page.getByText('26–26 of 26').waitFor();
  await press(page, 'False positive');
  await page.getByText('1–25 of 25').waitFor();
  await page.getByRole('link', { name: /^Triage 26/ }).waitFor();
  expect(await acme.places('state=confirmed')).toHaveLength(35);
});

test('a draft is not accepted before its places are shown, and undo takes its places back too', async () => {
  const acme = await engagement();
  await acme.ingest(sighting('a'), sighting('b'));
  const page = await acme.open('findings');
  let release: () => void;
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(/findings\/\d+\/occurrences\?/, (route) => held.then(() => route.continue()));
  await page.getByRole('link', { name: 'Triage 1 draft' }).click();
  await page.getByRole('heading', { name: 'Exposed panel' }).waitFor();
  await page.keyboard.press('a');
  release();
  await page.getByText('Seen on b').waitFor();
  await expectAccessible(page);
  expect(await acme.findings()).toMatchObject([{ status: 'draft' }]);

  async function type(key, outcome) {
    await page.locator('[aria-busy=true]').first().waitFor({ state: 'detached' });
    await page.keyboard.press(key);
    await page.getByText(outcome).waitFor();
  }
  const states = async () => (await acme.places()).map(({ state }) => state);
  await type('1', 'is now critical');
  await press(record(page, urlOf('b')), 'False positive');
  await page.getByText('Changed places of').waitFor();
  await type('a', 'No drafts to triage');
  expect(await states()).toEqual(['confirmed', 'false_positive']);
  await type('u', 'Changed places of');
  expect(await states()).toEqual(['proposed', 'false_positive']);
  await type('u', 'is now critical');
  await type('u', /^Low$/);
  expect(await states()).toEqual(['proposed', 'proposed']);
  expect(await acme.findings()).toMatchObject([{ status: 'draft', severity: 'low' }]);
});

test("undo leaves a colleague's later edit alone", async () => {
  browser.forgive(/412/);
  const acme = await engagement();
  const { id } = await acme.write({ title: 'Alpha', status: 'draft' });
  const page = await acme.open('triage');
  await page.getByText('Not from an import').waitFor();
  await press(page, 'Accept A');
  await page.getByText('No drafts to triage').waitFor();
  await team.member.patch(`/findings/${id}`, { impact: 'theirs' });
  await press(page, 'Undo U');
  expect(await page.getByRole('alert').textContent()).toMatch(/left alone/);
  expect(await acme.findings()).toMatchObject([{ status: 'open', impact: 'theirs' }]);
});

test('a retest is recorded by place, and a closed port is fixed in a click', async () => {
  const acme = await engagement();
  const scan = (state, time) => nmapReport(nmapHost({ time, ports: [nmapPort(23, state), nmapPort(2323)] }));
  await acme.ingest(scan('open', 1700000000));
  await acme.write({ title: 'Telnet', locations: ['192.0.2.1:23/tcp', '192.0.2.1:2323/tcp'] });
  const retest = await team.owner.post(`${acme.path}/retest`);
  await team.owner.post(`/pentests/${retest.id}/ingest`, uploadForm(scan('closed', 1710000000), 'again.xml'));
  const [{ id }] = (await team.owner.get(`/pentests/${retest.id}/findings`)).items;
  const page = await browser.open(`/engagements/${retest.id}/findings/${id}`, { as: team.owner });
  const closed = record(page, '192.0.2.1:23/tcp');
  const [{ proof }] = (await team.owner.get(`/findings/${id}/occurrences`)).items;
  expect(await closed.textContent()).toContain(proof);
  await expectAccessible(page);
  await press(closed, 'Mark fixed');
  const overall = page.locator('.finding-properties select');
  await expect.poll(() => overall.inputValue()).toBe('partly_fixed');

  await press(page, 'Note for 192.0.2.1:2323/tcp');
  await page.getByText('The client will read this note').waitFor();
  await field(page, 'Result').selectOption('fixed');
  await field(page, 'Note').fill('It asks for a key now');
  await press(page, 'Save');
  await page.getByText('Note, printed in the report').waitFor();
  await expect.poll(() => overall.inputValue()).toBe('fixed');
  expect((await team.owner.get(`/findings/${id}`)).status).toBe('fixed');
  await expectAccessible(page);

  const [request] = await Promise.all([
    page.waitForRequest((each) => each.method() === 'POST'),
    overall.selectOption('not_fixed'),
  ]);
  expect(request.postDataJSON()).toMatchObject({ retest_result: 'not_fixed' });
  await expect.poll(() => field(page, 'Retest result of 192.0.2.1:23/tcp').inputValue()).toBe('not_fixed');
  await page.locator('a.parent').click();
  await page.getByRole('table').waitFor();
  await expectAccessible(page);
});

test('the editor sends what was typed, though its own places, review and attachments changed meanwhile', async () => {
  const { acme, finding } = await withNews();
  const page = await acme.open(`findings/${finding.id}`);
  await press(page, 'Edit');
  await field(page, 'Impact').fill('typed');
  await field(page, 'Locations').fill(`${urlOf('b')}\n${urlOf('d')}`);
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'log.txt', mimeType: 'text/plain', buffer: Buffer.from('x') });
  await page.getByRole('button', { name: 'Caption log.txt' }).waitFor();
  await team.owner.patch(`/findings/${finding.id}`, { review: 'in_review' });
  await page.goto(`${server.url}/#/engagements/${acme.id}/triage?tab=places`);
  await press(record(page, urlOf('c')), 'Confirm');
  await record(page, urlOf('c')).waitFor({ state: 'detached' });
  await page.goBack();
  const [request] = await Promise.all([
    page.waitForRequest((each) => each.method() === 'PATCH'),
    press(page, 'Save'),
  ]);
  expect(Object.keys(request.postDataJSON()).sort()).toEqual(['attachments', 'impact', 'locations']);
  await page.getByRole('button', { name: 'Edit', exact: true }).waitFor();
  expect(await acme.findings()).toMatchObject([
    { impact: 'typed', review: 'in_review', locations: ['b', 'd', 'c'].map(urlOf) },
  ]);
});

test.each(['a viewer', 'an archived engagement'])('%s has no controls, and fits a phone', async (who) => {
  const { acme, finding } = await withNews();
  await acme.ingest(sighting('a', 'x', 'A draft', { severity: 'high' }));
  for (const source of ['Old', 'Older'])
    await acme.write({
      title: `${source} CVE-2021-41773`,
      references: 'CVE-2021-41773',
      source,
      locations: ['192.0.2.1:80/tcp'],
    });
  await team.owner.delete(`/findings/${(await acme.write({ title: 'Mistake' })).id}`);
  await team.owner.post(`/findings/${finding.id}/comments`, { body: 'Looks right' });
  const agent = await keyClient(server, team.owner, { pentest_id: acme.id });
  await agent.patch(`/findings/${finding.id}`, { title: 'Better' });
  if (who !== 'a viewer') await team.owner.patch(acme.path, { status: 'archived' });
  const page = await acme.open('', {
    as: who === 'a viewer' ? team.viewer : team.owner,
    viewport: { width: 390, height: 800 },
  });
  for (const [view, text] of [
    [`findings/${finding.id}`, 'Looks right'],
    [`findings/${finding.id}?tab=history`, 'Accepted'],
    ['findings?deleted=true', 'Mistake'],
    ['triage?tab=places', 'new answer'],
    ['triage?tab=groups', 'Older'],
    ['triage', 'From nuclei'],
    ['proposals', 'Better'],
  ]) {
    await page.goto(`${server.url}/#/engagements/${acme.id}/${view}`);
    await page.getByText(text).first().waitFor();
    await expectAccessible(page);
    const controls = await page
      .locator('main :is(.button:not([title^=See]), textarea, [type=checkbox], [type=radio])')
      .allTextContents();
    expect(
      controls.filter((label) => !/Skip|library/.test(label)),
      view,
    ).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), view).toBe(390);
  }
});

test('a place is seen as the report prints it, unmasked and left out', async () => {
  const acme = await engagement();
  await acme.ingest(sighting('a', 'Cookie: sid=k3Jd9s'));
  const page = await acme.open(`findings/${(await acme.acceptFirst()).id}`);
  await press(page, `See how the report prints the evidence for ${urlOf('a')}`);
  const dialog = page.getByRole('dialog');
  await dialog.getByText('Cookie: sid=••••••••').waitFor();
  await expectAccessible(page);
  await page.keyboard.press('ArrowDown');
  expect(await dialog.getByLabel('Evidence in the report').inputValue()).toBe('default');
  await press(dialog, 'Unmask');
  await dialog.getByText('Cookie: sid=k3Jd9s').waitFor();
  await record(page, urlOf('a')).getByText('Unmasked', { exact: true }).waitFor();
  await dialog.getByLabel('Evidence in the report').selectOption('none');
  await dialog.getByText('The report leaves this out').waitFor();
  expect(await acme.places()).toMatchObject([{ unmasked: true, print_evidence: 'none' }]);
});
