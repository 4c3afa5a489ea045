import { expect, test } from 'vitest';
import { PASSWORD, signIn } from '../support/tracker.ts';
import { refusal } from './parapet-cli.ts';
import { useTriageServer } from './triage-server.ts';

const fixture = useTriageServer();
const { cli, ok, json } = fixture;

test('members are added, changed and removed, and the audit log says so', async () => {
  expect(await cli('member add tom')).toMatchObject(refusal(2, /--new.*invitation create/));
  await ok('member add tom --new', { stdin: `${PASSWORD}\n` });
  await ok('member edit TOM --role viewer');
  expect((await (await signIn(fixture.server, 'tom')).get('/me')).role).toBe('viewer');
  expect(await ok('member list --role viewer')).toMatch(/^\d+\ttom\tviewer\tall\t[\d-]+\tno\n$/);
  expect(await cli('member remove to --yes')).toMatchObject(refusal(1, /No member is called "to"/));
  await ok('member remove tom --yes');
  expect(await cli('audit -q tom --since 1h --limit 1')).toMatchObject({
    stdout: expect.stringMatching(/^\S+\t\tlaptop\tolive removed the member tom\n$/),
    stderr: expect.stringContaining('older entries'),
  });
});

test('an invitation is printed as a link, listed and revoked', async () => {
  const link = await ok('invitation create --note Ann --role viewer --access assigned');
  expect(link).toMatch(new RegExp(`^${fixture.server.url}/#/invitation\\?token=\\w{43}\n$`));
  const listed = await ok('invitation list');
  expect(listed).toMatch(/^\d+\tviewer\tassigned\tolive\t[\d-]+\tAnn\n$/);
  await ok(`invitation revoke ${listed.split('\t')[0]}`);
  expect(await cli('invitation revoke 1')).toMatchObject(refusal(1, /No invitation has the id/));
});

test('a member is limited to engagements, assigned to one and taken off it', async () => {
  await ok('member add cora --new --access assigned', { stdin: `${PASSWORD}\n` });
  const cora = await signIn(fixture.server, 'cora');
  expect((await cora.get('/pentests')).total).toBe(0);
  expect(await ok('pentest assign cora --role viewer')).toMatch(/Assigned cora to engagement \d+ as viewer/);
  await ok('pentest assign cora --role member');
  expect(await ok('pentest members')).toMatch(/^\d+\tcora\tmember\t[\d-]+\n$/);
  await ok('pentest unassign cora');
  await ok('member edit cora --access all');
  expect(await json('audit -q cora --limit 1')).toMatchObject([
    { sentence: 'olive gave the member cora access to all engagements' },
  ]);
  const path = `/pentests/${fixture.pentest.id}`;
  await cora.get(path);
  await ok('pentest edit --restricted yes');
  expect((await cora.send('GET', path)).status).toBe(404);
  await ok('pentest edit --restricted no');
});

test('a key is for the current engagement, unless it is asked for all', async () => {
  expect(await cli('key create agent', { pentest: '' })).toMatchObject(refusal(2, /--all-engagements/));
  expect(await cli('key create agent --expires-at 2020-01-01')).toMatchObject(
    refusal(1, /: --expires-at must be in the future/),
  );
  const key = (await ok('key create agent')).trim();
  expect(await json('api GET /me', { key })).toMatchObject({
    role: 'member',
    pentest_id: fixture.pentest.id,
  });
  const wide = await json('key create agent --all-engagements');
  expect(wide).toMatchObject({ role: 'member', pentest_id: null });
  expect(await cli('key revoke agent')).toMatchObject(refusal(1, /Several keys/));
  await ok('key create below --all-engagements', { key: wide.key });
  expect(await ok(`key revoke ${wide.id}`)).toContain('and with it 1 key ("below")');
  expect(await json('key list -q agent')).toMatchObject([{ pentest_id: fixture.pentest.id }]);
});

test('test windows are added and removed, the last only when confirmed', async () => {
  expect(await cli('window add mon-fry 9:00-17:00')).toMatchObject(refusal(2, /days must be like/));
  await ok('window add sat-mon 22:00-06:00');
  await ok('window add Tuesday,thu 9:00-17:00');
  expect(await ok('window remove sun,sat,mon 22:00-06:00')).toBe('tue,thu\t09:00-17:00\tUTC\n');
  expect(await cli('window remove tue,thu 09:00-17:00')).toMatchObject(refusal(2, /any hour; add --yes/));
  expect(await json('window list')).toEqual([{ days: ['tue', 'thu'], from: '09:00', to: '17:00' }]);
});

test('custom fields are defined, set, filtered by, renamed and deleted', async () => {
  await ok('field create Reach --for finding --choice Near --choice Far --in-report yes');
  await ok('field create Reach --for engagement --type markdown');
  expect(await ok('field list --for finding')).toMatch(
    /^\d+\tfinding\treach\tchoice\tyes\tno\tReach\tNear, Far\n$/,
  );
  await ok('pentest edit --field-file reach=-', { stdin: 'a=b\r\nc\n' });
  expect(await json('pentest list --field reach=')).not.toContainEqual(
    expect.objectContaining({ id: fixture.pentest.id }),
  );
  expect(await ok('pentest view')).toMatch(/FIELDS\n {2}reach: +a=b\n +c\n/);
  await ok('finding create --title One --field reach=near');
  await ok('finding create --title Two');
  expect(await cli('finding create --title x --field reach')).toMatchObject(refusal(2, /takes name=value/));
  expect(await json('finding list --field reach=Near')).toMatchObject([{ title: 'One' }]);
  await ok(`finding edit ${fixture.ref(1)} ${fixture.ref(2)} --field reach=Far`);

  expect(await cli('field edit reach --label x')).toMatchObject(refusal(2, /add --for/));
  const rename = 'field edit reach --for finding --choice Near --choice Remote';
  expect(await cli(rename)).toMatchObject(refusal(1, /2 findings: "Far".*--replace/));
  await ok(`${rename} --replace Far=Remote`);
  await ok(`finding edit ${fixture.ref(1)} --field reach=`);
  expect(await ok(`finding view ${fixture.ref(2)}`)).toMatch(/reach: +Remote/);
  const remove = 'field delete reach --for finding --yes';
  expect(await cli(remove)).toMatchObject(refusal(1, /1 finding; add --discard-values/));
  await ok(`${remove} --discard-values`);
  expect(await json('field list')).toMatchObject([{ applies_to: 'engagement' }]);
});

test('destroying an engagement takes its code', async () => {
  const { id, code, path } = fixture.pentest;
  expect(await cli(`pentest destroy ${id} --confirm ${code}`)).toMatchObject(refusal(1, /Archive/));
  await fixture.owner.post(`${path}/findings`, { title: 'Weak ciphers' });
  const retest = await fixture.owner.post(`${path}/retest`, { code: 'AGAIN' });
  const retestPath = `/pentests/${retest.id}`;
  const found = await fixture.owner.post(`${retestPath}/findings`, { title: 'Open relay' });
  await fixture.owner.post(`/findings/${found.id}/library`, {});
  await fixture.owner.patch(path, { status: 'archived' });
  expect(await cli(`pentest destroy ${id} --dry-run --retests --write-ups`)).toMatchObject({
    stdout: expect.stringMatching(/RETESTS THAT GO TOO\s+AGAIN.*WRITE-UPS THAT GO TOO.*Open relay\n$/s),
    stderr: 'Archive AGAIN first\n',
  });
  await fixture.owner.patch(retestPath, { status: 'archived' });
  expect(await cli(`pentest destroy ${id} --confirm ${id}`)).toMatchObject(refusal(2, /code is/));
  expect(await ok(`pentest destroy ${id} --dry-run --write-ups`)).toMatch(
    /Findings: +[1-9].*RETESTS THAT STAY\s+AGAIN.*WRITE-UPS THAT STAY\s+\d+ Open relay/s,
  );
  const { destruction_id } = await json(`pentest destroy ${id} --confirm ${code} --retests --write-ups`);
  expect(await json('destruction list')).toMatchObject([{ code: 'AGAIN' }, { id: destruction_id, code }]);
  expect(await ok(`destruction view ${destruction_id}`)).toMatch(/Destroyed by: +olive[\s\S]*LEFT/);
  expect(await ok(`destruction download ${destruction_id} -o -`)).toContain(`<td>${code}</td>`);
  expect(await ok('org destroy --dry-run')).toMatch(/^Would destroy \S+\nEngagements: +\d/);
  expect(await cli('org destroy --confirm other')).toMatchObject(refusal(2, /slug is/));
  expect((await fixture.owner.send('GET', path)).status).toBe(404);
});
