import { beforeAll, expect, test } from 'vitest';
import { fileForm } from '../../lib/client/form.ts';
import { namedReport } from '../support/nmap.ts';
import { useServer } from '../support/server.ts';
import { expectRefusal, newPentest, setUpOwner } from '../support/tracker.ts';

const server = useServer();
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

test('a change is refused if a field in `seen` has changed, on every route that takes it', async () => {
  const { path } = await newPentest(owner);
  const firstOf = async (list) => (await owner.get(list)).items[0].id;
  const asset = await owner.post(`${path}/assets`, { kind: 'api', value: 'https://api.invalid' });
  const range = await owner.post(`${path}/ip-ranges`, { cidr: '192.0.2.0/24' });
  const endpoint = await owner.post(`/assets/${asset.id}/api-endpoints`, { path: '/users' });
  const finding = await owner.post(`${path}/findings`, { title: 'Weak', severity: 'low' });
  const attachments = `/findings/${finding.id}/attachments`;
  const attachment = await owner.post(attachments, fileForm(new File(['text'], 'proof.txt')));
  for (const [target, field] of [
    [`/orgs/${await firstOf('/orgs')}`, 'name'],
    [path, 'description'],
    [`${path}/phases/${await firstOf(`${path}/phases`)}`, 'notes'],
    [`${path}/ip-ranges/${range.id}`, 'notes'],
    [`${path}/checks/${await firstOf(`${path}/checks?asset_id=${asset.id}`)}`, 'notes'],
    [`/assets/${asset.id}`, 'notes'],
    [`/api-endpoints/${endpoint.id}`, 'notes'],
    [`${attachments}/${attachment.id}`, 'caption'],
  ]) {
    const change = (value, read) => owner.send('PATCH', target, { [field]: value, seen: { [field]: read } });
    await owner.patch(target, { [field]: 'First' });
    const replies = await Promise.all([change('Mine', 'First'), change('Theirs', 'First')]);
    const [saved, refused] = replies.sort((a, b) => a.status - b.status);
    expect([saved.status, refused.status], target).toEqual([200, 412]);
    expect(refused.body.current).toEqual({ [field]: saved.body[field] });
    expect((await change(saved.body[field], 'First')).status, 'the same again').toBe(200);
  }
});

test('`seen` minds only its own fields, in any order of keys, and is not logged as a change', async () => {
  const { id, path } = await newPentest(owner);
  const asset = await owner.post(`${path}/assets`, { kind: 'api', value: 'https://api.invalid' });
  const request_body = 'é'.repeat(400_000);
  const fields = { path: '/', headers: { A: '1', B: '2' }, request_body };
  const target = `/api-endpoints/${(await owner.post(`/assets/${asset.id}/api-endpoints`, fields)).id}`;
  await owner.patch(target, { notes: 'Theirs' });
  const mine = { headers: { C: '3' }, request_body: `${request_body}!` };
  const saved = await owner.patch(target, { ...mine, seen: { headers: { B: '2', A: '1' }, request_body } });
  expect(saved).toMatchObject({ ...mine, notes: 'Theirs' });
  const [entry] = (await owner.get(`/audit?pentest_id=${id}`)).items;
  expect(entry.details.fields).toEqual(['headers', 'request_body']);
  await expectRefusal(
    owner.send('PATCH', target, { seen: { note: null } }),
    400,
    /"note", which is no field/,
  );
});

test('an asset created in scope with keep_exclusions overrides no exclusion, then or later', async () => {
  const { path } = await newPentest(owner);
  await owner.post(`${path}/assets/scope`, { value: 'pay.invalid', scope: 'out_of_scope' });
  await owner.post(`${path}/ingest`, namedReport('192.0.2.7', 'pay.invalid'));
  await owner.delete(`/assets/${(await owner.get(`${path}/assets?value=192.0.2.7`)).items[0].id}`);
  const add = (value) =>
    owner.post(`${path}/assets`, { kind: 'ip', value, scope: 'in_scope', keep_exclusions: true });
  expect(await add('192.0.2.7')).toMatchObject({
    scope: 'undecided',
    passed_over: expect.stringContaining('192.0.2.7 is an address of pay.invalid'),
  });
  expect((await add('192.0.2.8')).scope).toBe('in_scope');
  await owner.post(`${path}/ingest`, namedReport('192.0.2.8', 'pay.invalid'));
  expect((await owner.get(`${path}/scope/check?value=192.0.2.8`)).allowed).toBe(false);
});
