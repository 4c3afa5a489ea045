import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newPentest } from '../support/tracker.ts';
import { refusal } from './parapet-cli.ts';
import { at, seen, useTriageServer } from './triage-server.ts';

const fixture = useTriageServer();
const { cli, ok, json, ref, ingest } = fixture;
const states = async (finding, options?) =>
  (await json(`occurrence list ${finding}`, options)).map(({ state }) => state);

test('places are listed, read and decided, by id or by location', async () => {
  await fixture.owner.post(`${fixture.pentest.path}/assets/scope`, {
    value: '192.0.2.3',
    scope: 'out_of_scope',
  });
  await ingest(seen('a', 1, 'cookie \u202e'), seen('a', 2), seen('a', 3));
  const [first, second, third] = await json('occurrence list --waiting');
  expect(await ok(`occurrence list ${ref(1)} -q 2.3`)).toBe(
    `${third.id}\t${ref(1)}\thigh\tdraft\tproposed\tnew_place\t\tout_of_scope\t${at(3)}\tRule a\n`,
  );
  expect(await ok(`occurrence view ${second.id}`)).toMatch(/State: +proposed.*EVIDENCE\n.*seen on 2/s);

  expect(await cli(`occurrence dismiss ${ref(1)} ${at(2)} --note Backported`)).toMatchObject({
    stdout: 'Dismissed 1 place\n',
    stderr: expect.stringMatching(/is a draft/),
  });
  await ok(`finding edit ${ref(1)} --status open`);
  expect(await states(ref(1))).toEqual(['confirmed', 'false_positive', 'proposed']);
  const shown = await ok(`finding view ${ref(1)}`);
  expect(shown).toMatch(/Review: +writing\nWaiting: +1 place\n.*Updated: .* by olive \(key laptop\)/s);
  expect(shown).toMatch(/PLACES\n.*\(confirmed, from nuclei\).*cookie.*Note:\n +Backported.*out of scope/s);
  expect(shown).not.toContain('\u202e');

  expect(await ok(`occurrence confirm ${ref(1)} --waiting`)).toBe('Confirmed 1 place\n');
  expect(await ok(`occurrence edit ${first.id} ${third.id} --state fixed`)).toBe('Changed 2 places\n');
  expect(await json(`finding view ${ref(1)}`)).toMatchObject({ status: 'fixed', waiting: 0 });
});

test('a wrong place changes nothing', async () => {
  await ingest(seen('a', 1), seen('a', 2));
  const [{ id }] = await json('occurrence list');
  const other = { pentest: (await newPentest(fixture.owner)).id };
  for (const [line, code, cause, options] of [
    [`confirm ${ref(1)}`, 2, /has 2 places/],
    [`confirm ${ref(1)} ${at(1)} ${at(9)}`, 1, /has no place/],
    [`confirm ${id} ${at(1)}`, 2, /is not an id/],
    [`confirm ${id} --waiting`, 2, /ref alone/],
    [`confirm ${id} 999999`, 1, /not found/i],
    [`confirm ${id}`, 1, /not found/i, other],
    [`view ${id}`, 1, /No occurrence/, other],
    [`edit ${id}`, 2, /Give a field/],
    [`edit ${id} --state real`, 1, /state/],
    [`edit ${id} --retest-result fixed`, 1, /only for findings that a retest/],
    [`edit ${ref(1)} --waiting --evidence x`, 2, /one place at a time/],
    ['list --waiting --state fixed', 2, /not both/],
  ])
    expect(await cli(`occurrence ${line}`, options), line).toMatchObject(refusal(code, cause));
  expect(await states(ref(1))).toEqual(['proposed', 'proposed']);
});

test('later evidence is shown beside the accepted, and evidence can be trimmed', async () => {
  await ingest(seen('a', 1, 'old'));
  await ok(`finding edit ${ref(1)} --status open`);
  await ingest(seen('a', 1, 'new'));
  expect(await ok('occurrence list --why later_evidence --evidence')).toMatch(
    /EVIDENCE.*old.*LATER EVIDENCE.*new/s,
  );
  const evidenceAfter = async (options, stdin?) => {
    await ok(`occurrence edit ${ref(1)} ${options}`, { stdin });
    return (await json(`occurrence view ${ref(1)}`)).evidence;
  };
  expect(await evidenceAfter('--later-evidence accept')).toContain('new');
  expect(await evidenceAfter('--evidence-file -', 'Trimmed\n')).toBe('Trimmed');
  expect(await evidenceAfter('--evidence=')).toBe(null);
  expect(await evidenceAfter('--scanner-evidence')).toContain('new');
  expect(await cli(`occurrence confirm ${ref(1)} --waiting`)).toMatchObject(refusal(1, /No place .* waits/));
});

test('a retest is recorded by place, and a limited diff says so', async () => {
  await ingest(seen('a', 1), seen('a', 2));
  await ok(`finding edit ${ref(1)} --status open`);
  const retest = { pentest: (await json('retest')).id };
  expect(
    await cli(`occurrence edit ${ref(1)} ${at(1)} --retest-result fixed --note Patched`, retest),
  ).toMatchObject(refusal(0, /retest_result of .* is now partly_fixed/));
  expect(await states(ref(1), retest)).toEqual(['fixed', 'confirmed']);
  expect((await cli('diff', retest)).stderr).toMatch(/^hosts: /);
  expect((await cli('diff', await fixture.agent(retest.pentest))).stderr).toMatch(
    /^Limited: .*\nfindings: .*\n$/,
  );
});

test('many findings change together or not at all, and counts say whether drafts are in', async () => {
  await ingest(seen('a', 1), seen('b', 1), seen('c', 1));
  const both = `${ref(1)} ${ref(2)}`;
  expect(await cli(`finding edit ${both} NONE-1 --status open`)).toMatchObject(
    refusal(1, /No finding "NONE-1"/),
  );
  expect(await cli(`finding edit ${both} --title Same`)).toMatchObject(refusal(2, /give only --status/));
  expect(await ok(`finding edit ${both} --status open --assignee olive`)).toBe('Changed 2 findings\n');
  expect(await ok(`finding edit ${both} --status open`)).toBe('Nothing changed\n');
  expect(await ok('pentest view')).toMatch(
    /Findings: +3 .*drafts included\nWithout drafts: +2 .*\nWaiting: +1 draft\n/,
  );
  expect(await cli(`finding delete ${both}`)).toMatchObject(refusal(2, /--yes/));
  expect(await ok(`finding delete ${both} --yes`)).toBe('Deleted 2 findings\n');
  expect(await json('finding list')).toMatchObject([{ ref: ref(3) }]);
});

test('a suggested group is merged, and split again', async () => {
  const about = (name) => ({ name: `${name} (CVE-2021-44228)` });
  await ingest(
    seen('a', 1, 'one', about('Apache Log4j Code Execution')),
    seen('b', 2, 'two', about('Apache Log4j JNDI Injection')),
  );
  const [reason, , refs] = (await ok('finding groups')).trimEnd().split('\t');
  expect([reason, refs]).toEqual(['cve', `${ref(1)} ${ref(2)}`]);
  expect(await ok('finding groups --titles')).toMatch(/^cve: .*Code Execution.*JNDI Injection/s);
  expect(await cli(`finding merge ${ref(1)} ${ref(1)}`)).toMatchObject(refusal(1, /itself/));
  expect(await ok(`finding merge ${refs}`)).toBe(`Merged 1 finding into ${ref(1)}\n`);
  expect(await states(ref(1))).toHaveLength(2);
  expect(await cli(`finding view ${ref(2)}`)).toMatchObject(refusal(1, /was merged/));
  await ok(`finding restore ${ref(2)}`);
  expect(await states(ref(1))).toHaveLength(1);
});

test('an import is previewed, listed and undone', async () => {
  const stdin = `${seen('a', 1)}${seen('b', 2)}???\n`;
  expect(await ok('import - --dry-run', { stdin })).toMatch(/would create 2 assets, .*2 findings, 2 places/);
  expect(await ok('imports list')).toBe('');
  await ok('import -', { stdin });
  const [{ id }] = await json('imports list');
  expect(await ok('imports list')).toMatch(/\tnuclei\tstandard input\t1\t2 hosts; created .*2 places/);
  expect(await ok(`imports view ${id}`)).toMatch(/WARNINGS\n.*line 3/i);
  expect(await ok(`imports download ${id} -o -`)).toBe(stdin);
  await ok(`finding edit ${ref(1)} --impact Mine`);

  expect(await cli(`imports undo ${id}`)).toMatchObject(refusal(2, /--dry-run, or add --yes/));
  expect(await cli(`imports undo ${id} --yes`, await fixture.agent())).toMatchObject({ code: 4 });
  expect(await ok(`imports undo ${id} --dry-run --yes`)).toMatch(/^Would undo.*Would remove .*1 finding/s);
  expect(await json('finding list')).toHaveLength(2);
  expect(await ok(`imports undo ${id} --yes`)).toMatch(
    new RegExp(`^Undid.*Removed .*1 finding.*WHAT STAYS\n.*finding +${ref(1)}`, 's'),
  );
  expect(await json('finding list')).toMatchObject([{ ref: ref(1) }]);
  expect(await cli(`imports undo ${id} --yes`)).toMatchObject(refusal(1, /not found/i));
});

test('an empty file with its format is a clean run', async () => {
  writeFileSync(join(fixture.folder, 'clean.jsonl'), '');
  expect(await ok('import --format nuclei clean.jsonl')).toMatch(/nuclei, 0 hosts; created nothing/);
});

test('what follows import is a file, whatever its name', async () => {
  expect(await cli('import undo 7')).toMatchObject(refusal(2, /did you mean "imports undo"/));
  writeFileSync(join(fixture.folder, 'list'), seen('a', 1));
  expect(await ok('import list')).toMatch(/^list: nuclei/);
});

test('a piece is previewed, unmasked and masked again', async () => {
  await ingest(seen('a', 1, 'Cookie: sid=k3Jd9s'));
  await ok(`finding edit ${ref(1)} --status open --reproduction password=k3Jd9s`);
  writeFileSync(join(fixture.folder, 'request.txt'), 'X-Api-Key: k3Jd9s');
  await ok(`finding attach ${ref(1)} request.txt`);
  for (const [group, option] of [['occurrence'], ['finding'], ['finding', ' --attachment request.txt']]) {
    const piece = ref(1) + (option ?? '');
    expect(await ok(`${group} preview ${piece}`)).toMatch(/Secrets: +1, masked.*••••/s);
    expect((await cli(`${group} unmask ${piece} --if-match stale`)).stderr).toContain('has changed');
    expect((await json(`${group} unmask ${piece}`)).text).toContain('k3Jd9s');
    expect(await ok(`finding history ${ref(1)}`)).toMatch(/unmasked/i);
    expect((await json(`${group} mask ${piece}`)).text).not.toContain('k3Jd9s');
  }
  for (const [typed, form] of [
    ['none', 'none'],
    ['default', 'excerpt'],
  ]) {
    await ok(`occurrence edit ${ref(1)} --print-evidence ${typed}`);
    expect((await json(`occurrence preview ${ref(1)}`)).form).toBe(form);
  }
});
