import { expect, test } from 'vitest';
import { newPentest, PASSWORD, signIn } from '../support/tracker.ts';
import { refusal } from './parapet-cli.ts';
import { at, seen, useTriageServer } from './triage-server.ts';

const fixture = useTriageServer();
const { cli, ok, json, ref, write } = fixture;
const WAITS = /^Proposed, and waits for a person: [^\n]*\n$/;

test('history shows a diff, and any version or a deleted finding comes back', async () => {
  const description = 'a\nb\nc\nd\ne\nf';
  const { id } = await write({ title: 'XSS', severity: 'low', description, locations: [at(1)] });
  await ok(`finding edit ${id} --severity high --description-file -`, {
    stdin: 'a\nb\nc\nD\x1b[2J\ne\nf\ng',
  });
  await ok(`occurrence edit ${ref(1)} --note Seen`);
  const history = await ok(`finding history ${id}`);
  expect(history).toMatch(
    /^Revision \d+: occurrences, .* by olive \(key laptop\)\n {2}note at .*: \(empty\) -> Seen\n/,
  );
  const diff = ['...', '  b', '  c', '- d', '+ D\\u001b[2J', '  e', '  f', '+ g'];
  expect(history).toContain(`  severity: low -> high\n  description:\n    ${diff.join('\n    ')}\n`);

  const [, edit] = await json(`finding history ${id}`);
  expect(await cli(`finding restore ${id}`)).toMatchObject(refusal(1, /not deleted/));
  expect(await cli(`finding restore ${id} --before=`)).toMatchObject(refusal(2, /not an id/));
  expect(await cli(`finding restore ${id} --before 999999`)).toMatchObject(refusal(1, /not found/i));
  expect(await json(`finding restore ${id} --before ${edit.id}`)).toMatchObject({
    severity: 'low',
    description,
  });

  await ok(`finding delete ${id} --yes`);
  expect(await json('finding list --deleted')).toMatchObject([{ id }]);
  expect(await cli(`finding edit ${id} --status fixed`)).toMatchObject(refusal(1, /was deleted/));
  expect(await ok(`finding history ${ref(1)}`)).toMatch(/^Revision \d+: delete/);
  const other = { pentest: (await newPentest(fixture.owner)).id };
  expect(await cli(`finding restore ${id}`, other)).toMatchObject(refusal(1, /No finding/));
  expect(await ok(`finding restore ${id}`, { pentest: '' })).toBe(`Brought back finding ${ref(1)}\n`);
});

test('a colleague comments and approves, and an edit ends the approval', async () => {
  await fixture.owner.post('/orgs/1/members', { username: 'max', password: PASSWORD });
  const max = { key: (await (await signIn(fixture.server, 'max')).post('/api-keys', { name: 'desk' })).key };
  expect(await cli('pentest edit --review-required maybe')).toMatchObject(refusal(2, /yes or no/));
  await ok('pentest edit --review-required yes');
  await ok('finding create --title XSS --review in_review');
  expect(await json('finding list --review writing')).toEqual([]);
  expect(await ok('pentest view')).toMatch(/Review: +required; 1 not approved/);
  expect((await cli('report -o -')).stderr).toMatch(/not approved, so the report leaves it out/);

  expect(await cli(`comment add ${ref(1)}`)).toMatchObject(refusal(2, /--body/));
  const { id } = await json(`comment add ${ref(1)} --body-file -`, { stdin: 'One\nTwo' });
  expect(await ok(`comment list ${ref(1)}`)).toMatch(/\tolive \(key laptop\)\tOne\\nTwo\n$/);
  expect(await cli(`finding edit ${ref(1)} --review approved`)).toMatchObject(refusal(4, /a colleague must/));
  await ok(`finding edit ${ref(1)} --review approved`, max);
  expect(await ok(`finding view ${ref(1)}`)).toMatch(
    /Review: +approved by max\n.*COMMENTS\n.* {4}One\n {4}Two/s,
  );
  expect(await cli(`finding edit ${ref(1)} --impact Worse`)).toMatchObject(refusal(0, /ended the approval/));

  expect(await cli(`comment delete ${ref(1)} ${id} --yes`, max)).toMatchObject({ code: 4 });
  expect(await cli(`comment delete ${ref(1)} ${id}`)).toMatchObject(refusal(2, /--yes/));
  await ok(`comment delete ${ref(1)} ${id} --yes`);
  expect(await json('pentest edit --review-required no')).toMatchObject({ review_required: false });
});

test('nothing that was only proposed is printed as done', async () => {
  await fixture.ingest(seen('a', 1), seen('b', 1));
  const before = await json('finding list');
  const agent = { ...(await fixture.agent()), stdin: 'proof' };
  const [one, both] = [ref(1), `${ref(1)} ${ref(2)}`];
  for (const line of [
    `finding edit ${one} --title Mine`,
    `finding edit ${both} --status open`,
    `finding delete ${one} --yes`,
    `finding delete ${both} --yes`,
    `finding merge ${both}`,
    `finding attach ${one} - --name proof.txt`,
    `occurrence confirm ${one}`,
    `occurrence edit ${one} --evidence Mine`,
  ]) {
    expect(await ok(line, agent), line).toMatch(WAITS);
    expect(await cli(`${line} --json`, agent), line).toMatchObject(refusal(0, WAITS));
  }
  expect(await cli(`api DELETE /findings/${before[0].id}`, agent)).toMatchObject(
    refusal(0, /waits for a person/),
  );
  expect(await json('finding list')).toMatchObject(before.map(({ proposals, ...finding }) => finding));

  const entry = await fixture.owner.post('/library', { title: 'Weak TLS' });
  for (const line of ['finding create --title Own', `library use ${entry.id}`])
    expect(await ok(`${line} --status open`, agent)).toMatch(/^Created finding \S+ as a draft\nProposed, /);
  expect(await ok(`finding edit ${ref(3)} ${one} --severity low`, agent)).toMatch(
    /^Changed 1 finding\nProposed, /,
  );
  expect(await ok(`finding view ${ref(3)}`)).toMatch(/Created: .* by olive \(key agent\)/);
});

test('a person reads proposals and decides them', async () => {
  await write({ title: 'XSS', impact: 'Sessions\nData' });
  const agent = await fixture.agent();
  const propose = (line, stdin?) => json(line, { ...agent, stdin });
  const edit = await propose(`finding edit ${ref(1)} --impact Sessions`);
  const [file] = await propose(`finding attach ${ref(1)} - --name proof.txt`, 'proof');
  const [dismissal] = (await propose(`finding edit ${ref(1)} --status false_positive --reason Escaped`))
    .proposals;
  expect(await ok('proposal list --kind attach')).toBe(
    `${file.id}\t${ref(1)}\tpending\tno\tolive (key agent)\tAttach proof.txt\n`,
  );
  expect(await ok(`proposal list ${ref(1)} --diff`)).toMatch(
    /- Data.*Reason: +Escaped.*open -> false_positive/s,
  );
  expect(await ok(`proposal download ${file.id} -o -`)).toBe('proof');

  const other = { pentest: (await newPentest(fixture.owner)).id };
  expect(await cli(`proposal reject ${edit.id}`, other)).toMatchObject(refusal(1, /No proposal/));
  expect(await cli(`proposal accept ${edit.id}`, agent)).toMatchObject({ code: 4 });
  expect(await ok(`proposal reject ${dismissal}`, agent)).toBe('Rejected 1 proposal\n');
  expect(await cli(`proposal accept ${dismissal}`)).toMatchObject(refusal(1, /already been rejected/));

  await ok(`finding edit ${ref(1)} --impact Newer`);
  expect(await ok(`proposal view ${edit.id}`)).toMatch(/Outdated: +impact .*--overwrite/);
  expect(await cli(`proposal accept ${file.id} ${edit.id}`)).toMatchObject(refusal(1, /is outdated/));
  expect(await ok(`proposal accept ${file.id} ${edit.id} --overwrite`)).toBe('Accepted 2 proposals\n');
  expect(await json(`finding view ${ref(1)}`)).toMatchObject({
    status: 'open',
    impact: 'Sessions',
    attachments: [{ name: 'proof.txt' }],
  });
  expect(await ok(`finding history ${ref(1)}`)).toMatch(/\(key agent\), accepted by olive/);
});

test('the second of two editors is refused', async () => {
  await write({ title: 'XSS' });
  const entry = await fixture.owner.post('/library', { title: 'Weak TLS' });
  for (const [group, id, field] of [
    ['finding', ref(1), '--impact'],
    ['library', entry.id, '--impact'],
    ['pentest', fixture.pentest.id, '--summary'],
  ]) {
    const { etag } = await json(`${group} view ${id}`);
    await ok(`${group} edit ${id} ${field} First --if-match ${etag}`);
    const second = `${group} edit ${id} ${field} Second --if-match=`;
    expect(await cli(second + etag)).toMatchObject(refusal(1, /has changed since/));
    expect(await cli(second)).toMatchObject(refusal(2, /takes the ETag/));
  }
  const path = '/pentests/{pentest_id}/rt-instructions';
  const [, etag] = /^ETag: (\w+)/.exec((await cli(`api GET ${path} --etag`)).stderr);
  await ok(`api PUT ${path} -f content=First --if-match ${etag}`);
  expect(await cli(`api PUT ${path} -f content=Second --if-match ${etag}`)).toMatchObject(
    refusal(1, /has changed/),
  );
});

test('saving to the library lists what is replaced, and keeps what is chosen', async () => {
  const { id } = await write({ title: 'vendor.com on pay.initrode.com' });
  expect(await ok(`library save ${id}`)).toContain('title: vendor.com -> [host]');
  expect((await json(`library save ${id} --yes --keep vendor.com`)).title).toBe('vendor.com on [host]');
});
