import { expect, test } from 'vitest';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { useServer } from '../../support/server.ts';
import { keyClient, newPentest, setUpOwner, uploadForm } from '../../support/tracker.ts';
import { nucleiLine } from '../../tracker/imports/vulnerability-samples.ts';
import { useBrowser } from './browser.ts';

const MARKUP = '"><img data-planted src=x onerror=alert(1)>';
const server = useServer();
const browser = useBrowser(server);

test('what a scanned host says, and what a file is called, stays text in every view that shows it', async () => {
  const owner = await setUpOwner(server);
  const { id, path } = await newPentest(owner, { name: 'Acme' });
  const said = MARKUP.replaceAll('<', '&lt;').replaceAll('"', '&quot;');
  const service = `<service name="${said}" product="${said}" method="probed"/><script id="http-title" output="${said}"/>`;
  const extra = `<hostnames><hostname name="${said}" type="PTR"/></hostnames><os><osmatch name="${said}" accuracy="99"/></os>`;
  for (const report of [
    nmapReport(nmapHost({ extra, ports: [nmapPort(80, 'open', service)] })),
    JSON.stringify({
      url: 'http://192.0.2.1',
      status_code: 200,
      title: MARKUP,
      webserver: MARKUP,
      tech: [MARKUP],
      cname: [MARKUP],
    }),
    nucleiLine(
      { 'matched-at': 'http://192.0.2.1/', response: MARKUP },
      { name: MARKUP, description: MARKUP },
    ),
  ])
    await owner.post(`${path}/ingest`, uploadForm(report, 'report', { name: MARKUP }));
  const [asset] = (await owner.get(`${path}/assets?q=192.0.2.1`)).items;
  const [finding] = (await owner.get(`${path}/findings`)).items;
  await owner.post(`${path}/files/upload`, uploadForm(MARKUP, 'a', { name: MARKUP }));
  await owner.post(`/findings/${finding.id}/attachments`, uploadForm(MARKUP, 'a', { name: MARKUP }));
  await owner.post(`/findings/${finding.id}/comments`, { body: MARKUP });
  const agent = await keyClient(server, owner, { name: MARKUP, pentest_id: id });
  await agent.patch(`/findings/${finding.id}`, { impact: MARKUP });
  const accepted = await owner.post(`${path}/findings`, { title: MARKUP, locations: [MARKUP, 'b'] });
  const [place] = (await owner.get(`/findings/${accepted.id}/occurrences`)).items;
  const evidence = `${MARKUP} ![far](https://example.com/a.png)`;
  await owner.patch(`/findings/${accepted.id}/occurrences/${place.id}`, {
    state: 'proposed',
    note: MARKUP,
    evidence,
  });

  const showing = [
    '/ports',
    `/assets/${asset.id}`,
    '/imports',
    '/files',
    '/findings',
    '/findings/triage',
    '/triage?tab=places',
    '/proposals',
    `/findings/${accepted.id}?tab=history`,
    `/findings/${finding.id}`,
  ];
  for (const view of [...showing, '', '/assets', '/scope', '/report', `/graph?node=asset:${asset.id}`]) {
    const page = await browser.open(`/engagements/${id}${view}`, { as: owner });
    if (showing.includes(view)) await page.getByText(MARKUP).filter({ visible: true }).first().waitFor();
    await page.waitForLoadState('networkidle');
    expect(await page.locator('[data-planted]').count(), view).toBe(0);
    await page.close();
  }
});
