import { expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { keyClient, newPentest, setUpOwner } from '../../support/tracker.ts';
import { expectAccessible, press, useBrowser } from './browser.ts';
import { nucleiResult } from './nuclei.ts';

const server = useServer();
const browser = useBrowser(server);

test('the overview and the report page tell accepted work from what still waits', async () => {
  const owner = await setUpOwner(server);
  const { id, path } = await newPentest(owner);
  await owner.post(`${path}/ingest`, nucleiResult('git', 'www.example.com', '192.0.2.1'));
  const [accepted] = (await owner.get(`${path}/findings`)).items;
  await owner.patch(`/findings/${accepted.id}`, { status: 'open' });
  await owner.patch(`/findings/${accepted.id}`, { review: 'in_review' });
  const later = ['git', 'env', 'backup'].map((rule) => nucleiResult(rule, 'shop.example.com', '192.0.2.2'));
  await owner.post(`${path}/ingest`, later.join(''));
  await owner.post(`${path}/findings`, { title: 'Mistaken', status: 'false_positive' });
  const approved = await owner.post(`${path}/findings`, { title: 'Verbose errors', severity: 'low' });
  await owner.patch(`/findings/${approved.id}`, { review: 'approved' });
  const agent = await keyClient(server, owner, { pentest_id: id });
  await agent.patch(`/findings/${accepted.id}`, { severity: 'critical' });

  const page = await browser.open(`/engagements/${id}`, { as: owner });
  const link = (name) => page.getByRole('link', { name, exact: true });
  const linksIn = (name) => page.getByRole('list', { name }).getByRole('link').allTextContents();
  await link('Findings, without drafts 2').waitFor();
  expect(await linksIn('Waiting for a person')).toEqual([
    '2 drafts',
    '1 place of an earlier finding',
    '1 proposal from an agent',
    '1 finding in review',
  ]);
  await expectAccessible(page);
  await link('1 place of an earlier finding').click();
  await page.getByText('https://shop.example.com/git').first().waitFor();
  await link('Overview').click();
  await link('1 finding in review').click();
  await page.getByText('1–1 of 1').waitFor();
  await link('Overview').click();
  await link('+ 2 drafts').click();
  await page.getByText('1–2 of 2').waitFor();

  await link('Report').click();
  await link('2 findings').waitFor();
  await page.getByText('so the appendix is empty').waitFor();
  await link('Details').click();
  await press(page, 'Require review');
  await page.getByText('Review is required').waitFor();
  await expectAccessible(page);
  await link('Report').click();
  await link('1 approved finding').waitFor();
  expect(await linksIn('Left out')).toEqual([
    '2 drafts',
    '1 waiting place',
    '1 unapproved finding',
    '1 proposal',
    '1 false positive',
    '2 undecided hosts',
  ]);
  await expectAccessible(page);

  await owner.post(`${path}/assets/scope`, { value: '192.0.2.1', scope: 'in_scope' });
  await page.reload();
  await link('1 undecided host').waitFor();
  expect(await page.getByText('so the appendix is empty').count()).toBe(0);
});
