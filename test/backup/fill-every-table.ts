import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { enrol } from '../support/second-factor.ts';
import { newPentest, PASSWORD, setUpOwner, signIn, uploadForm } from '../support/tracker.ts';
import { fillEngagement } from '../support/world.ts';
import { basic, clientOf, stix } from '../taxii/client.ts';
import { asBundle, settled, startSource } from '../taxii/feeds/sources.ts';

export const ODD_OBJECT = String.raw`{"type":"x-odd",  "spec_version":"2.1","id":"x-odd--5b0f5c4e-7a53-4a3c-9d51-0c8f3d7b1a11","created":"2020-01-01T00:00:00.000Z","modified":"2020-01-01T00:00:00.123456Z","x_nul":"a\u0000b","x_big":12345678901234567890123,"x_float":1.10,"x_text":"é 😀 \\ \" \n"}`;

/** What the API cannot write: extreme values, a reference across parts, and a mark above every date. */
export const EXTREMES_SQL = String.raw`
  insert into content_blocks (content, timestamp_label, message) values
    ((select decode(string_agg(lpad(to_hex(n), 2, '0'), ''), 'hex') from generate_series(0, 255) n),
      '0044-03-15 12:00:00.000001+00 BC', E'tab\t line\n return\r back\\ "quote" \u2028 NULL'),
    (convert_to(repeat('large', 600000), 'UTF8'), 'infinity', ''), ('', null, null);
  insert into tracker_findings (id, pentest_id, ref, title, created_by, retest_of, cvss_score, tags)
    select 9007199254740993 + n, (select min(id) from tracker_pentests), 'X-' || n, 'Extreme', 'olive',
      case when n = 0 then 9007199254740993 + 5000 end, 0.1::float8 + 0.2,
      case when n = 0 then array['a,b', 'NULL', '{"}', ''] else '{}' end
    from generate_series(0, 5000) n;
  insert into tracker_occurrences (pentest_id, finding_id, location, position, state, answered)
    select pentest_id, id, place, n, 'confirmed', array[id, -id]
    from tracker_findings, unnest(array['a,b', 'NULL', '{"}', null]) with ordinality as places (place, n)
    where ref = 'X-0';
  insert into tracker_custom_fields (org_id, applies_to, name, label, type, choices, position)
    select min(id), 'finding', 'odd', 'Odd', 'choice', array['a,b', 'NULL', '{"}'], 99 from tracker_orgs;
  insert into tracker_user_identities (issuer, subject, user_id)
    select 'https://login.invalid', 'é "1"', min(id) from tracker_users;
  insert into tracker_sign_on_attempts (digest, address, expires_at) values ('begun', '::1', '2999-01-01');
  select setval(pg_get_serial_sequence('tracker_findings', 'id'), 9007199254750001);
  insert into tracker_pentest_members (pentest_id, org_id, user_id)
    select p.id, org_id, user_id from tracker_pentests p join tracker_members using (org_id) on conflict do nothing;
  update opentaxii_collection set last_date_added = '2999-01-01 00:00:00.000007'`;

/** It has refused one object and holds another. A restore would pause it, and the copy would then differ. */
export async function addPausedFeed(admin, root: string) {
  const mirror = await admin.send('POST', `/management/api-roots/${root}/collections`, {
    title: 'Mirror',
    max_tlp: 'green',
  });
  const held = stix('tool', { object_marking_refs: [`marking-definition--${root}`] });
  const source = await startSource(asBundle([stix(), { type: 'é' }, held]));
  const { body, status, text } = await admin.send('POST', '/management/feeds', {
    url: source.bundle,
    collection: mirror.body.id,
    token: 'kept',
  });
  expect(status, text).toBe(201);
  expect(await settled(admin, body).finally(source.close)).toMatchObject({ stored: 1, refused: 2 });
  await admin.send('PATCH', `/management/feeds/${body.id}`, { paused: true });
}

/** Fills a server that was started `withStandIns`, and waits for its scan to end. */
export async function fillEveryTable(server, mark = 'kept') {
  const owner = await setUpOwner(server);
  const ids = await fillEngagement(owner, mark, 'kept');
  const path = `/pentests/${ids.pentest_id}`;
  await owner.patch(`/findings/${ids.finding_id}`, { fields: { [`field_${ids.pentest_id}`]: 'é "\\ 😀' } });
  const evidence = randomBytes(700_001);
  await owner.post(`${path}/files/upload`, uploadForm(evidence, 'evidence.bin'));
  await owner.put(`${path}/files/write`, { path: 'empty.txt', content: '' });
  const starter = await owner.send('GET', '/org/report-template/starter');
  await owner.put('/org/report-template', uploadForm(starter.bytes, 'house.docx'));
  await owner.put(`${path}/report/template`, { template_id: ids.template_id });

  const admin = clientOf(server, basic('admin', 'admin-pass'));
  const root = (await admin.send('POST', '/management/api-roots', { title: 'Odd' })).body.id;
  const { id } = (await admin.send('POST', `/management/api-roots/${root}/collections`, { title: 'Odd' }))
    .body;
  await admin.send('PATCH', `/management/api-roots/${root}`, { title: 'Odder' });
  expect((await admin.send('POST', '/management/accounts/admin/keys', { name: 'siem' })).status).toBe(201);
  const collection = `/taxii2/odd/collections/${id}`;
  const posted = await admin.send('POST', `${collection}/objects/`, `{"objects":[${ODD_OBJECT}]}`);
  expect(posted.body.success_count, posted.text).toBe(1);
  const served = (await admin.get(`${collection}/objects/`)).text;
  expect(served).toContain('12345678901234567890123');
  await addPausedFeed(admin, root);
  // This stores the poll, which would otherwise arrive after the backup.
  expect((await admin.get('/management/audit')).body.polls).toHaveLength(1);
  await scanEnded(owner, ids);
  // The address of an excluded name is remembered apart from its observation.
  await owner.post(`${path}/assets/scope`, { value: 'db.invalid', scope: 'out_of_scope' });
  const tie = await owner.post(`${path}/observations`, {
    asset: 'db.invalid',
    kind: 'ip',
    value: '192.0.2.9',
  });
  await owner.delete(`/observations/${tie.id}`);
  const spare = await newPentest(owner, { code: 'SPARE', status: 'archived' });
  await owner.delete(spare.path);
  await scrubEnded(owner);
  await owner.post(`/orgs/${ids.org_id}/members`, { username: 'careful', password: PASSWORD });
  const factor = await enrol(await signIn(server, 'careful'));
  return { owner, ids, path, evidence, collection, served, factor };
}

export async function scanEnded(owner, { pentest_id }) {
  const status = async () => (await owner.get(`/pentests/${pentest_id}/scans`)).items[0].status;
  while (['queued', 'running'].includes(await status())) await sleep(100);
}

/** Gives the latest record of destruction, once its scrub has finished. */
export async function scrubEnded(reader) {
  for (;;) {
    const [record] = (await reader.get('/destructions')).items;
    if (record.finished_at) return record;
    await sleep(100);
  }
}
