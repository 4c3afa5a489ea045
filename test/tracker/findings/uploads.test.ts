import postgres from 'postgres';
import { beforeAll, expect, test } from 'vitest';
import { maintain } from '../../../lib/app.ts';
import { png } from '../../support/png.ts';
import { useServer } from '../../support/server.ts';
import { type apiClient, expectRefusal, keyClient, setUpOwner, uploadForm } from '../../support/tracker.ts';
import { newWork } from '../../support/triage.ts';

const server = useServer();
let owner: ReturnType<typeof apiClient>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

const upload = async (work, name = 'image.png', client = owner) =>
  (await client.post(`${work.path}/uploads`, uploadForm(png(3, 2), name))).id;
const attached = async ({ id }) => (await owner.get(`/findings/${id}/attachments`)).items;

test('a finding and its evidence are saved together or not at all', async () => {
  const work = await newWork(owner);
  const [first, second] = [await upload(work), await upload(work)];
  const body = { title: 'XSS', description: `![image](attachment:${first})`, attachments: [{ id: first }] };
  const withMissing = { ...body, attachments: [{ id: first }, { id: 999_999 }] };
  await expectRefusal(owner.send('POST', `${work.path}/findings`, withMissing), 404, /Attachment 999999/);
  expect((await owner.get(`${work.path}/summary`)).counts).toMatchObject({ findings: 0, attachments: 0 });

  const finding = await owner.post(`${work.path}/findings`, body);
  const attachments = [
    { id: first, delete: true },
    { id: second, caption: 'After' },
  ];
  const refused = owner.send('PATCH', `/findings/${finding.id}`, { attachments, retest_result: 'fixed' });
  await expectRefusal(refused, 400, /retest/);
  expect(await attached(finding)).toMatchObject([{ id: first }]);
  expect((await work.retest()).id).toBeGreaterThan(work.id);

  for (const _ of [1, 2]) expect((await work.edit(finding, { attachments })).description).toBe('');
  expect(await attached(finding)).toMatchObject([{ id: second, caption: 'After' }]);
});

test("only its sender attaches an upload, in its engagement, and another finding's evidence is out of reach", async () => {
  const [work, other] = [await newWork(owner), await newWork(owner)];
  const agent = await keyClient(server, owner, { pentest_id: work.id });
  const create = (client, { path }, id) =>
    client.send('POST', `${path}/findings`, { title: 'A', attachments: [{ id }] });
  const id = await upload(work);
  await expectRefusal(create(agent, work, id), 404, /not found/);
  await expectRefusal(create(owner, other, id), 404, /not found/);
  const { body: finding } = await create(owner, work, id);
  await expectRefusal(create(owner, work, id), 404, /not found/);

  const { body: draft } = await create(agent, work, await upload(work, 'own.png', agent));
  expect(await attached(draft)).toMatchObject([{ name: 'own.png' }]);
  const deletion = { attachments: [{ id, delete: true }] };
  await expectRefusal(agent.send('PATCH', `/findings/${finding.id}`, deletion), 403, /proposes/);
  await work.edit(draft, deletion);
  expect(await attached(finding)).toHaveLength(1);
});

test('the caption given last is printed, and a deleted picture leaves no reference', async () => {
  const work = await newWork(owner);
  const [pasted, named, bare] = [await upload(work), await upload(work), await upload(work)];
  const finding = await owner.post(`${work.path}/findings`, {
    title: 'XSS',
    description: `![image](attachment:${pasted})\n![Old](attachment:${named})\n![image](attachment:${bare})\nEnd`,
    attachments: [{ id: pasted, caption: 'The alert' }, { id: named }, { id: bare }],
  });
  await owner.patch(`/findings/${finding.id}/attachments/${named}`, { caption: 'The *form*' });
  const printed = (await work.deliverables()).match(
    /Figure 1\. The alert Figure 2\. The \*form\* Figure 3 End/g,
  );
  expect(printed).toHaveLength(2);

  const [place] = await work.places(finding);
  await work.decide(place, { evidence: `Seen\n![](attachment:${named})` });
  await owner.delete(`/findings/${finding.id}/attachments/${named}`);
  expect((await work.read(finding)).description).toBe(
    `![image](attachment:${pasted})\n![image](attachment:${bare})\nEnd`,
  );
  expect(await work.places(finding)).toMatchObject([{ evidence: 'Seen\n' }]);
});

// The embedded database admits no second program to run the hourly maintenance.
test.runIf(process.env.TEST_DATABASE_URL)(
  'an upload that no finding has taken is deleted after a day',
  async () => {
    const work = await newWork(owner);
    const [taken, old, recent] = [await upload(work), await upload(work), await upload(work)];
    await owner.post(`${work.path}/findings`, { title: 'XSS', attachments: [{ id: taken }] });
    await server.sql(
      `update tracker_attachments set created_at = now() - interval '25 hours' where id <= ${old}`,
    );
    const db = postgres(server.databaseUrl);
    await maintain({ db, only: 'tracker' }).finally(() => db.end());
    const left = await server.sql(`select id::int from tracker_attachments where id >= ${taken} order by id`);
    expect(left).toEqual([{ id: taken }, { id: recent }]);
  },
);
