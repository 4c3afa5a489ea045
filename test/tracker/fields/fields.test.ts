import { readSheet } from 'read-excel-file/node';
import { beforeAll, describe, expect, test } from 'vitest';
import { stated } from '../../support/limits-page.ts';
import { useServer } from '../../support/server.ts';
import { expectRefusal, keyClient, newPentest, setUpOwner, uploadForm } from '../../support/tracker.ts';

const server = useServer();
let owner: Awaited<ReturnType<typeof setUpOwner>>;

async function define(name, more = {}) {
  const field = await owner.post('/org/fields', { applies_to: 'finding', name, label: name, ...more });
  return { ...field, path: `/org/fields/${field.id}` };
}

async function newFinding(pentest, fields, more = {}) {
  const finding = await owner.post(`${pentest.path}/findings`, { title: 'Weak', fields, ...more });
  return { ...finding, path: `/findings/${finding.id}` };
}

const valuesOf = async ({ path }) => (await owner.get(path)).fields;
const revisionsOf = async ({ path }) => (await owner.get(`${path}/revisions`)).items;
const restore = (finding, revision) => owner.post(`${finding.path}/revisions/${revision.id}/restore`);

beforeAll(async () => {
  owner = await setUpOwner(server);
  await define('likelihood', { choices: ['Low', 'High', 'Rare, if ever'] });
  await define('effort', { type: 'number' });
  await define('due', { type: 'date' });
  await define('ticket');
  await define('background', { type: 'markdown' });
  await define('contact', { applies_to: 'engagement' });
  await define('days', { applies_to: 'engagement', type: 'number' });
});

describe('values', () => {
  test('are stored by their type, merged by name, and cleared by null or empty text', async () => {
    const given = {
      likelihood: ' high',
      effort: '2.50',
      due: '2030-01-31',
      ticket: ' T-1 ',
      background: null,
    };
    const finding = await newFinding(await newPentest(owner), given);
    expect(finding.fields).toEqual({ likelihood: 'High', effort: 2.5, due: '2030-01-31', ticket: 'T-1' });
    const fields = { effort: 0, due: null, ticket: '', background: '    code\n' };
    const changed = await owner.patch(finding.path, { fields });
    expect(changed.fields).toEqual({ likelihood: 'High', effort: 0, background: '    code\n' });
    expect(await owner.patch(finding.path, { fields })).toEqual(changed);
    expect(await revisionsOf(finding)).toHaveLength(1);
  });

  test('that do not fit are refused with the cause, and change nothing', async () => {
    const finding = await newFinding(await newPentest(owner), { effort: 1 });
    for (const [fields, cause] of [
      [{ likelyhood: 'Low' }, /"likelyhood" is not a custom field of findings; did you mean likelihood/],
      [{ contact: 'Ann' }, /not a custom field of findings/],
      [{ constructor: 'x' }, /"constructor" is not a custom field/],
      [{ likelihood: 'Huge' }, /^fields.likelihood must be one of Low, High, "Rare, if ever", not "Huge"/],
      [{ effort: '1,5' }, /^fields.effort must be a number/],
      [{ effort: '0x10' }, /must be a number/],
      [{ effort: '1234567.123456789' }, /at most 15 digits/],
      [{ effort: 1e300 }, /at most 15 digits/],
      [{ effort: true }, /^fields.effort must be text, a number or null/],
      [{ due: '2030-02-30' }, /^fields.due must be a date/],
      [{ ticket: 1.1 }, /^fields.ticket must be text/],
      [{ ticket: 'a\nb' }, /control characters/],
      [{ ticket: 'x'.repeat(stated('A text value').limit + 1) }, /at most 1000/],
      [{ background: 'x'.repeat(stated('A Markdown value').limit + 1) }, /at most 20000/],
      [{ background: 'a\0' }, /NUL/],
    ])
      await expectRefusal(owner.send('PATCH', finding.path, { title: 'New', fields }), 400, cause);
    expect(await owner.get(finding.path)).toMatchObject({ title: 'Weak', fields: { effort: 1 } });
  });

  test('are in the history and the audit log by name, end an approval, and can be restored', async () => {
    const pentest = await newPentest(owner, { code: 'HIST' });
    const finding = await newFinding(pentest, { likelihood: 'Low', effort: 1 }, { review: 'approved' });
    const changed = await owner.patch(finding.path, { fields: { likelihood: 'High', ticket: 'hunter2' } });
    expect(changed.review).toBe('in_review');
    const [revision] = await revisionsOf(finding);
    expect(revision.changes).toEqual([
      { field: 'fields.likelihood', before: 'Low', after: 'High' },
      { field: 'fields.ticket', before: null, after: 'hunter2' },
      { field: 'review', before: 'approved', after: 'in_review' },
    ]);
    const [entry] = (await owner.get(`/audit?pentest_id=${pentest.id}`)).items;
    expect(entry.sentence).toBe('olive changed the likelihood field and ticket field of HIST-001 "Weak"');
    expect(JSON.stringify(entry)).not.toContain('hunter2');
    expect((await restore(finding, revision)).fields).toEqual({ likelihood: 'Low', effort: 1 });
  });

  test("of an agent wait as proposals, each outdated only by its own field's change", async () => {
    const pentest = await newPentest(owner);
    const agent = await keyClient(server, owner, { pentest_id: pentest.id });
    const finding = await newFinding(pentest, { effort: 1 });
    await expectRefusal(agent.send('PATCH', finding.path, { fields: { effort: 'x' } }), 400, /number/);
    expect((await agent.send('PATCH', finding.path, { fields: {} })).status).toBe(200);
    const first = await agent.patch(finding.path, { fields: { likelihood: 'high' } });
    const second = await agent.patch(finding.path, { fields: { effort: null } });
    expect(first).toMatchObject({
      summary: 'Change likelihood',
      changes: [{ field: 'fields.likelihood', before: null, after: 'High' }],
    });
    await owner.patch(finding.path, { fields: { effort: 2 } });
    await owner.post(`/proposals/${first.id}/accept`);
    await expectRefusal(owner.send('POST', `/proposals/${second.id}/accept`), 409, /outdated: effort of/);
    expect(await valuesOf(finding)).toEqual({ likelihood: 'High', effort: 2 });
  });

  test('of an engagement conflict one by one', async () => {
    const { path } = await newPentest(owner, { fields: { contact: 'Ann' } });
    await owner.patch(path, { fields: { days: 5 } });
    const mine = { fields: { contact: 'Bo' }, seen: { fields: { contact: 'Ann' } } };
    expect((await owner.patch(path, mine)).fields).toEqual({ contact: 'Bo', days: 5 });
    await owner.patch(path, mine);
    const { status, body } = await owner.send('PATCH', path, { fields: { days: 7 }, seen: { fields: {} } });
    expect([status, body.current]).toEqual([412, { 'fields.days': 5 }]);
    await owner.patch(path, { fields: { days: '5' }, seen: { fields: { days: null } } });
  });

  test('are set in bulk, and stay with their own finding through a merge', async () => {
    const pentest = await newPentest(owner);
    const [one, two] = [await newFinding(pentest, { effort: 1 }), await newFinding(pentest, { effort: 2 })];
    await owner.post(`${pentest.path}/findings/bulk`, {
      finding_ids: [one.id, two.id],
      fields: { ticket: 'T' },
    });
    expect((await owner.post(`${one.path}/merge`, { from: [two.id] })).fields).toEqual({
      effort: 1,
      ticket: 'T',
    });
    expect((await owner.post(`${two.path}/restore`)).fields).toEqual({ effort: 2, ticket: 'T' });
  });

  test('go into a retest, and their pictures follow the attachments', async () => {
    const pentest = await newPentest(owner, { fields: { contact: 'Ann', days: 9 } });
    const finding = await newFinding(pentest, { effort: 3 });
    const file = await owner.post(`${finding.path}/attachments`, uploadForm('x', 'shot.png'));
    await owner.patch(finding.path, { fields: { background: `![shot](attachment:${file.id})` } });
    const retest = await owner.post(`${pentest.path}/retest`, { fields: { days: 2 } });
    expect(retest.fields).toEqual({ contact: 'Ann', days: 2 });
    const [copy] = (await owner.get(`/pentests/${retest.id}/findings`)).items;
    const [copied] = (await owner.get(`/findings/${copy.id}/attachments`)).items;
    expect(copy.fields).toEqual({ effort: 3, background: `![shot](attachment:${copied.id})` });
    await owner.delete(`${finding.path}/attachments/${file.id}`);
    expect(await valuesOf(finding)).toEqual({ effort: 3 });
  });

  test("go to the library without the client's details, and come back from it", async () => {
    const pentest = await newPentest(owner, { client: 'High Bank', code: 'LOW' });
    const fields = { likelihood: 'Low', effort: 3, ticket: 'For High Bank', background: 'At 192.0.2.7' };
    const finding = await newFinding(pentest, fields);
    const entry = await owner.post(`${finding.path}/library`, { fields: { effort: null } });
    expect(entry.fields).toEqual({
      likelihood: 'Low',
      ticket: 'For [client]',
      background: expect.stringMatching(/^At \[/),
    });
    await owner.patch(`/library/${entry.id}`, { fields: { background: null, effort: 4 } });
    await expectRefusal(owner.send('POST', '/library', { title: 'x', fields: { due: 'soon' } }), 400, /date/);
    expect((await owner.get('/library?field=effort=4')).items).toMatchObject([{ id: entry.id }]);
    const other = await newPentest(owner, { client: 'Globex' });
    const used = await owner.post(`${other.path}/findings/from-library`, {
      entry_id: entry.id,
      fields: { effort: 5 },
    });
    expect(used.fields).toEqual({ likelihood: 'Low', effort: 5, ticket: 'For Globex' });
  });

  test('filter the lists, and are searched', async () => {
    const pentest = await newPentest(owner, { fields: { contact: 'Zoë Quill' } });
    await newFinding(pentest, { likelihood: 'High', effort: 10, due: '2030-01-31' }, { title: 'a' });
    await newFinding(
      pentest,
      { likelihood: 'Rare, if ever', effort: 9, ticket: '50%, Wombat' },
      { title: 'b' },
    );
    await newFinding(pentest, {}, { title: 'c' });
    const list = (...terms) =>
      `${pentest.path}/findings?sort=title&${new URLSearchParams(terms.map((term) => ['field', term]))}`;
    const titles = async (path) => (await owner.get(path)).items.map(({ title }) => title).join('');
    for (const [terms, expected] of [
      [['likelihood=high'], 'a'],
      [['likelihood=Low,High'], 'a'],
      [['likelihood=Rare, if ever', 'likelihood=High'], 'ab'],
      [['likelihood='], 'c'],
      [['likelihood=High', 'effort=9'], ''],
      [['effort>9'], 'a'],
      [['effort>=9.0', 'effort<10'], 'b'],
      [['due<=2030-01-31'], 'a'],
      [['ticket=50%, wombat'], 'b'],
    ])
      expect(await titles(list(...terms)), String(terms)).toBe(expected);
    for (const [term, cause] of [
      ['likelihood', /name=value/],
      ['efort=1', /did you mean effort/],
      ['likelihood=Huge', /must be one of/],
      ['ticket>1', /only on a number or a date/],
      ['due<', /needs a value/],
    ])
      await expectRefusal(owner.send('GET', list(term)), 400, cause);
    expect(await titles(`${pentest.path}/findings?q=wombat`)).toBe('b');
    expect(await titles(`${pentest.path}/findings?q=likelihood`)).toBe('');
    for (const query of ['field=contact=Zoë Quill', 'q=quill'])
      expect((await owner.get(`/pentests?${query}`)).items).toMatchObject([{ id: pentest.id }]);
    expect((await owner.get('/search?q=wombat')).items).toMatchObject([{ title: 'b' }]);
  });
});

test("the team's export has a column of its type for each field, and takes the filter", async () => {
  const twin = await define('own_impact', { label: 'Impact' });
  const pentest = await newPentest(owner);
  await newFinding(pentest, { likelihood: 'High', effort: -2.5, due: '2030-01-31', ticket: '=1+1' });
  await newFinding(pentest, { likelihood: 'Low' });
  const download = async (ending) =>
    (await owner.send('GET', `${pentest.path}/findings.${ending}?field=likelihood=High`)).bytes;
  expect((await readSheet(await download('xlsx'))).map((row) => row.slice(-6))).toEqual([
    ['likelihood', 'effort', 'due', 'ticket', 'background', 'Impact (own_impact)'],
    ['High', -2.5, new Date('2030-01-31'), '=1+1', null, null],
  ]);
  expect(String(await download('csv'))).toContain(`"High",-2.5,2030-01-31,"'=1+1",,\r\n`);
  await owner.delete(twin.path);
});

describe('a definition', () => {
  test('takes its name from its label, and a place among the others', async () => {
    const input = { applies_to: 'engagement', label: 'Número de versión', position: 1 };
    const field = await owner.post('/org/fields', input);
    expect(field).toMatchObject({
      name: 'numero_de_version',
      type: 'text',
      in_report: false,
      printed: false,
    });
    const order = async () =>
      (await owner.get('/org/fields?applies_to=engagement')).items.map(
        ({ position, name }) => position + name,
      );
    expect(await order()).toEqual(['1numero_de_version', '2contact', '3days']);
    expect((await owner.patch(`/org/fields/${field.id}`, { position: 2, in_report: true })).printed).toBe(
      true,
    );
    expect(await order()).toEqual(['1contact', '2numero_de_version', '3days']);
    for (const [changes, status, cause] of [
      [{}, 409, /name "numero_de_version" is taken/],
      [{ label: '版' }, 400, /name is required/],
      [{ name: 'Bad name' }, 400, /small letters/],
      [{ name: 'constructor' }, 400, /constructor/],
      [{ type: 'choice' }, 400, /choices must not be empty/],
      [{ type: 'date', choices: ['a'] }, 400, /choices must be empty/],
      [{ choices: ['a', 'A'] }, 400, /must all differ/],
    ])
      await expectRefusal(owner.send('POST', '/org/fields', { ...input, ...changes }), status, cause);
    await owner.delete(`/org/fields/${field.id}`);
    expect(await order()).toEqual(['1contact', '2days']);
  });

  test('loses no choice that is held, and carries a renamed one everywhere', async () => {
    const field = await define('reach', { choices: ['Near', 'Far', 'Unused'] });
    const [pentest, archived] = [await newPentest(owner), await newPentest(owner)];
    const [finding, deleted, old] = [
      await newFinding(pentest, { reach: 'Near' }),
      await newFinding(pentest, { reach: 'Near' }),
      await newFinding(archived, { reach: 'Near' }),
    ];
    await owner.patch(finding.path, { fields: { reach: 'Far' } });
    await owner.delete(deleted.path);
    await owner.patch(archived.path, { status: 'archived' });
    const entry = await owner.post('/library', { title: 'Entry', fields: { reach: 'Near' } });
    const agent = await keyClient(server, owner, { pentest_id: pentest.id });
    const proposal = await agent.patch((await newFinding(pentest, {})).path, { fields: { reach: 'Near' } });

    const choices = ['Local', 'FAR'];
    expect(await owner.send('PATCH', field.path, { choices })).toMatchObject({
      status: 409,
      body: {
        error: expect.stringContaining('1 finding, 1 deleted finding and 1 write-up: "Near"'),
        unfit_values: ['Near'],
      },
    });
    await expectRefusal(
      owner.send('PATCH', field.path, { choices, replace: { Naer: 'Local' } }),
      400,
      /"Naer"/,
    );
    await expectRefusal(owner.send('PATCH', field.path, { choices, replace: { Near: 'x' } }), 400, /one of/);
    await owner.patch(field.path, { choices, replace: { Near: 'Local' } });

    expect(await valuesOf(finding)).toEqual({ reach: 'FAR' });
    expect(await valuesOf(old)).toEqual({ reach: 'Local' });
    expect(await valuesOf({ path: `/library/${entry.id}` })).toEqual({ reach: 'Local' });
    expect((await owner.post(`${deleted.path}/restore`)).fields).toEqual({ reach: 'Local' });
    expect((await owner.post(`/proposals/${proposal.id}/accept`)).changes[0].after).toBe('Local');
    expect((await restore(finding, (await revisionsOf(finding))[0])).fields).toEqual({ reach: 'Local' });

    await owner.patch(field.path, { choices: ['FAR'], replace: { Local: null } });
    expect(await valuesOf(old)).toEqual({});
  });

  test('changes its type only if every value reads the same afterwards', async () => {
    const field = await define('edition', { applies_to: 'engagement' });
    const one = await newPentest(owner, { fields: { edition: '2.5', contact: '2.5' } });
    const two = await newPentest(owner, { fields: { edition: '1.10' } });
    const refused = await owner.send('PATCH', field.path, { type: 'number' });
    expect(refused.body.error).toContain('1 engagement: "1.10"');
    expect(await valuesOf(one)).toEqual({ edition: '2.5', contact: '2.5' });
    await owner.patch(field.path, { type: 'number', replace: { '1.10': 1e-7 } });
    expect([await valuesOf(one), await valuesOf(two)]).toEqual([
      { edition: 2.5, contact: '2.5' },
      { edition: 1e-7 },
    ]);
    await owner.patch(field.path, { type: 'choice', choices: ['2.5', '1e-7'] });
    expect(await valuesOf(two)).toEqual({ edition: '1e-7' });
    expect((await owner.patch(field.path, { type: 'markdown' })).choices).toEqual([]);
  });

  test('is deleted with its values only when told to, and neither a restore nor a proposal brings one back', async () => {
    const field = await define('doomed');
    const pentest = await newPentest(owner);
    const finding = await newFinding(pentest, { doomed: 'a', effort: 1 });
    await owner.patch(finding.path, { fields: { doomed: 'b', effort: 2 } });
    const agent = await keyClient(server, owner, { pentest_id: pentest.id });
    const proposal = await agent.patch(finding.path, { fields: { doomed: 'c' } });
    const refused = await owner.send('DELETE', field.path);
    expect([refused.status, refused.body.held_by]).toEqual([409, '1 finding']);
    await owner.delete(`${field.path}?discard_values=true`);
    expect((await owner.get('/audit')).items[0].sentence).toBe(
      'olive deleted the custom field doomed and its values',
    );
    expect(await valuesOf(finding)).toEqual({ effort: 2 });
    expect((await restore(finding, (await revisionsOf(finding))[0])).fields).toEqual({ effort: 1 });
    expect((await revisionsOf(finding))[0].detail).toMatch(/Not restored.*doomed/);
    const accepted = owner.send('POST', `/proposals/${proposal.id}/accept`, { overwrite: true });
    await expectRefusal(accepted, 400, /"doomed" is not a custom field/);
  });

  test('that changes while values are written leaves none that does not fit', async () => {
    const field = await define('raced', { choices: ['Old', 'Other'] });
    const pentest = await newPentest(owner);
    const write = () =>
      owner.send('POST', `${pentest.path}/findings`, { title: 'x', fields: { raced: 'Old' } });
    const rename = () => owner.patch(field.path, { choices: ['New'], replace: { Old: 'New' } });
    await write();
    await Promise.all([write(), write(), rename(), write(), write()]);
    const { items } = await owner.get(`${pentest.path}/findings`);
    expect(new Set(items.map(({ fields }) => fields.raced))).toEqual(new Set(['New']));
  });

  test("is one organization's own, which has a limited number", async () => {
    const finding = await newFinding(await newPentest(owner), { ticket: 'Ours' });
    const [{ org }, other] = [await owner.get('/me'), await owner.post('/orgs', { name: 'Other' })];
    await owner.post('/session/org', { org_id: other.id });
    await expectRefusal(
      owner.send('POST', '/library', { title: 'x', fields: { ticket: 'x' } }),
      400,
      /An admin/,
    );
    await owner.delete((await define('ticket')).path);
    for (let n = 0; n < stated('Fields for findings, or for engagements').limit; n++) await define(`f${n}`);
    await expectRefusal(
      owner.send('POST', '/org/fields', { applies_to: 'finding', label: 'x' }),
      409,
      /at most 50/,
    );
    await owner.post('/session/org', { org_id: org.id });
    expect(await valuesOf(finding)).toEqual({ ticket: 'Ours' });
  });
});
