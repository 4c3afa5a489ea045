import { entriesOf, saved } from '../../backup/archives.ts';
import { scanEnded } from '../../backup/fill-every-table.ts';
import { png } from '../../support/png.ts';
import { allItems, keyClient, uploadForm } from '../../support/tracker.ts';
import { scanOf, workIn } from '../../support/triage.ts';
import { fillEngagement } from '../../support/world.ts';

/** An engagement with a row in every table, and ids in every kind of place. Its server needs `withStandIns`. */
export async function richEngagement(owner, mark) {
  const ids = await fillEngagement(owner, mark);
  await scanEnded(owner, ids);
  const work = workIn(owner, { id: ids.pentest_id });
  const { path } = work;
  const finding = `/findings/${ids.finding_id}`;
  await owner.post('/org/fields', {
    applies_to: 'finding',
    label: 'Likelihood',
    choices: ['Low', 'High'],
    in_report: true,
  });
  await owner.put(`${path}/report/template`, { template_id: ids.template_id });
  const attach = async (name) => (await owner.post(`${finding}/attachments`, uploadForm(png(4, 4), name))).id;
  const [shot, gone] = [await attach('shot é.png'), await attach('gone.png')];
  const picture = `![Shot](attachment:${shot})`;
  await owner.patch(finding, { description: `![Gone](attachment:${gone})`, impact: 'First' });
  await owner.delete(`${finding}/attachments/${gone}`);
  await owner.patch(finding, {
    description: `${picture}\n\n\`GET /attachment:${shot}\``,
    reproduction: `${picture}\n\n\`\`\`\nCookie: session=0123456789abcdef\n\`\`\``,
    fields: { likelihood: 'High' },
  });
  await owner.patch(`${finding}/occurrences/${ids.occurrence_id}`, { evidence: picture });
  await owner.patch(`${finding}/reproduction/printed`, { unmasked: true });
  await owner.post(`${finding}/merge`, { from: [ids.draft_id] });
  const agent = await keyClient(owner.server, owner, { pentest_id: ids.pentest_id });
  await agent.patch(finding, {
    description: `Better ${picture}`,
    cvss_vector: 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H',
  });
  await agent.patch(finding, { impact: 'Proposed' });
  await owner.patch(finding, { impact: 'Second' });
  await work.ingest(scanOf(1, {}));
  await work.ingest(scanOf(2, {}, { host: '192.0.2.2', plugin: '200' }));
  await owner.post(`${path}/assets/scope`, { value: 'db.invalid', scope: 'out_of_scope' });
  const tie = await owner.post(`${path}/observations`, {
    asset: 'db.invalid',
    kind: 'ip',
    value: '192.0.2.9',
  });
  await owner.delete(`/observations/${tie.id}`);
  await owner.post(`${path}/scan-coverage/mark`, { targets: ['192.0.2.0/28'], stage: 'discovery' });
  await owner.put(`${path}/files/write`, { path: `notes/${'lång '.repeat(30)}.txt`, content: mark });
  const digests = (await allItems(owner, `${path}/report/checks`)).map(({ digest }) => digest);
  await owner.post(`${path}/report/waivers`, { digests, reason: mark });
  return { ...ids, path };
}

export async function exported(client, path) {
  const { status, bytes } = await client.send('GET', `${path}/export`);
  if (status !== 200) throw new Error(`${status} ${bytes}`);
  return { bytes, entries: await entriesOf(saved(bytes)) };
}

const IDS = /^(id|etag|digest|merged_into|scans_paused|.*_ids?)$/;

/** What the API shows of an engagement, without its ids. */
export async function shownOf(client, { id }) {
  const work = workIn(client, { id });
  const findings = [...(await work.findings()), ...(await work.list('findings?deleted=true'))];
  const lists =
    'assets ports observations occurrences imports proposals phases ip-ranges scans reports report/checks';
  const shown = {
    pentest: await client.get(work.path),
    findings,
    history: await Promise.all(findings.map(work.revisions)),
    comments: await allItems(client, `/findings/${findings[0].id}/comments`),
    ...Object.fromEntries(
      await Promise.all(lists.split(' ').map(async (name) => [name, await work.list(name)])),
    ),
  };
  const text = JSON.stringify(shown, (key, value) => (IDS.test(key) ? undefined : value));
  return JSON.parse(
    text.replaceAll(client.server.url, '').replace(/(\(attachment:|\/engagements\/|\/findings\/)\d+/g, '$1N'),
  );
}
