import { expect, test } from 'vitest';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { uploadForm } from '../../support/tracker.ts';
import { expectAccessible, press } from './browser.ts';
import { field, record, sighting, urlOf, useTeam } from './finding-screens.ts';

const { server, browser, team, engagement } = useTeam();

test('a retest asks which evidence is still there, and lists first what is not fixed', async () => {
  const acme = await engagement();
  await acme.ingest(sighting('a', 'old a'), sighting('b', 'old b'));
  await acme.acceptFirst();
  await acme.write({ title: 'Mended', severity: 'critical' });
  const { id } = await team.owner.post(`${acme.path}/retest`);
  const [, mended] = (await team.owner.get(`/pentests/${id}/findings?sort=title`)).items;
  await team.owner.patch(`/findings/${mended.id}`, { retest_result: 'fixed' });
  const report = [sighting('a', 'new a'), sighting('b', 'new b')].join('\n');
  await team.owner.post(`/pentests/${id}/ingest`, uploadForm(report, 'again'));
  const page = await browser.open(`/engagements/${id}/triage?tab=places`, { as: team.owner });
  await record(page, urlOf('a')).getByText('Listed by a scan').waitFor();
  await expectAccessible(page);
  await press(record(page, urlOf('a')), 'Still there, take later evidence');
  await record(page, urlOf('a')).waitFor({ state: 'detached' });
  await press(record(page, urlOf('b')), 'Still there, keep accepted evidence');
  await page.getByText('No places wait').waitFor();
  expect(
    (await team.owner.get(`/pentests/${id}/occurrences?q=example.com&sort=location`)).items,
  ).toMatchObject(
    ['new a', 'old b'].map((text) => ({
      retest_result: 'not_fixed',
      evidence: expect.stringContaining(text),
    })),
  );

  await page.getByRole('link', { name: 'Changes' }).click();
  expect(await page.getByRole('table', { name: 'Findings' }).textContent()).toMatch(/Not fixed.*Mended/s);
  await page.goto(`${server.url}/#/engagements/${id}`);
  await page.getByText('The report’s chart counts only what remains').waitFor();
});

test('the count of open ports leads to a list of as many', async () => {
  const acme = await engagement();
  const extra = '<hostnames><hostname name="www.example.com" type="user"/></hostnames>';
  const ports = [nmapPort(443), nmapPort(22), nmapPort(23, 'closed')];
  await acme.ingest(nmapReport(nmapHost({ extra, ports }), nmapHost({ ports })));
  const page = await acme.open('');
  await page.getByRole('link', { name: 'Open ports 2' }).click();
  await page.getByText('1–2 of 2').waitFor();
  await field(page, 'Name or address').selectOption('');
  await page.getByText('1–4 of 4').waitFor();
});

test("counts follow others' work on navigation and focus", async () => {
  const acme = await engagement();
  await acme.ingest(sighting('a', 'x', 'One'));
  const page = await acme.open('findings');
  await page.getByRole('link', { name: /^Triage 1 waiting/ }).waitFor();
  await acme.ingest(sighting('a', 'x', 'Two'));
  await page.getByRole('link', { name: 'Report', exact: true }).click();
  await page.getByRole('link', { name: /^Triage 2 waiting/ }).waitFor({ timeout: 20_000 });
  await page.getByRole('link', { name: '2 drafts' }).waitFor();
  await acme.ingest(sighting('a', 'x', 'Three'));
  await page.evaluate(() => dispatchEvent(new Event('focus')));
  await page.getByRole('link', { name: /^Triage 3 waiting/ }).waitFor({ timeout: 20_000 });
  await page.getByRole('link', { name: '3 drafts' }).waitFor();
});

test('a draft cannot be kept over an accepted finding', async () => {
  const acme = await engagement();
  await acme.write({ title: 'Rough', status: 'draft' });
  await acme.write({ title: 'Polished' });
  const page = await acme.open('findings');
  await page.getByText('Rough').waitFor();
  await field(page, 'Select all on this page').check();
  await press(page, 'Merge');
  expect(await page.getByRole('radio', { name: 'Rough' }).isDisabled()).toBe(true);
  expect(await page.getByRole('radio', { name: 'Polished' }).isChecked()).toBe(true);
});
