import { strFromU8, unzipSync } from 'fflate';
import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { expectRefusal, keyClient, PASSWORD, setUpOwner, signIn, uploadForm } from '../../support/tracker.ts';
import { newWork, scanOf } from '../../support/triage.ts';

const server = useServer();
let owner: Awaited<ReturnType<typeof setUpOwner>>;
let colleague: typeof owner;
beforeAll(async () => {
  owner = await setUpOwner(server);
  const [org] = (await owner.get('/orgs')).items;
  await owner.post(`/orgs/${org.id}/members`, { username: 'cole', role: 'member', password: PASSWORD });
  colleague = await signIn(server, 'cole');
});

/** The planted secrets that the report prints, which must be the same in both formats. */
async function secretsIn({ path }) {
  const [html, word] = await Promise.all(
    ['html', 'docx'].map(async (format) => (await owner.send('GET', `${path}/report.${format}`)).bytes),
  );
  const texts = [String(html), Object.values(unzipSync(word)).map((part) => strFromU8(part))];
  const [inHtml, inWord] = texts.map((text) => [...new Set(String(text).match(/(?<=Zq9)[a-z]+/g))].sort());
  expect(inWord).toEqual(inHtml);
  return inHtml;
}

const stepsOf = ({ id }) => `/findings/${id}/reproduction/printed`;
const placeOf = ({ id, finding_id }) => `/findings/${finding_id}/occurrences/${id}/printed`;
const fileOf = ({ id, finding_id }) => `/findings/${finding_id}/attachments/${id}/printed`;
const unmask = (path, unmasked = true) => owner.patch(path, { unmasked });
const states = (pieces) => Promise.all(pieces.map(async (path) => (await owner.get(path)).unmasked));

/** An accepted Nessus finding with a secret in each kind of piece. */
async function planted() {
  const work = await newWork(owner);
  const imported = await work.ingest(scanOf(1, { output: 'Cookie: sid=Zq9place' }));
  const [draft] = await work.findings();
  const finding = await work.edit(draft, { status: 'open', reproduction: 'Send `password=Zq9steps`' });
  const [place] = await work.places(finding);
  const form = uploadForm('Authorization: Basic Zq9file\r\nHost: a\r\n', 'request.txt');
  const file = await owner.post(`/findings/${finding.id}/attachments`, form);
  return { work, imported, finding, place, file, pieces: [stepsOf(finding), placeOf(place), fileOf(file)] };
}

async function plantedAndUnmasked() {
  const made = await planted();
  for (const path of made.pieces) await unmask(path);
  return made;
}

test("no scanner's secret is in the report until a person unmasks that piece", async () => {
  const work = await newWork(owner);
  const request = 'POST /login HTTP/1.1\r\nCookie: sid=Zq9cookie\r\n\r\nuser=jo&password=Zq9form';
  await work.ingest(`<issues burpVersion="2024"><issue><type>1</type><name>Burp's</name>
    <host ip="192.0.2.1">https://a.example</host><path>/login</path><severity>High</severity><requestresponse>
    <request base64="true">${btoa(request)}</request>
    <response>HTTP/1.1 200 OK\nSet-Cookie: next=Zq9set; HttpOnly</response></requestresponse></issue></issues>`);
  await work.ingest(
    JSON.stringify({
      'template-id': 'default-login',
      info: { name: "nuclei's", severity: 'high' },
      type: 'http',
      host: 'https://a.example',
      'matched-at': 'https://a.example/api?token=Zq9query',
      meta: { username: 'admin', password: 'Zq9payload' },
      'curl-command': "curl -H 'Authorization: Bearer Zq9bearer' 'https://a.example/api'",
    }),
  );
  await work.ingest(scanOf(1, { output: 'Nessus logged in with:\n  User : sa\n  Password : Zq9prose' }));
  const findings = await work.findings();
  for (const finding of findings) await work.edit(finding, { status: 'open' });

  expect(await secretsIn(work)).toEqual([]);
  expect(await work.report()).toContain('Set-Cookie: next=••••••••; HttpOnly');
  const [place] = await work.places(findings[0]);
  expect(place.evidence).toContain('Zq9cookie');
  expect(await owner.get(placeOf(place))).toMatchObject({
    text: expect.stringContaining('user=jo&password=••••••••'),
    form: 'excerpt',
    secrets: 3,
    unmasked: false,
  });

  await unmask(placeOf(place));
  expect(await secretsIn(work)).toEqual(['cookie', 'form', 'set']);
  expect((await owner.get(placeOf(place))).text).toContain('password=Zq9form');
  await unmask(placeOf(place), false);
  expect(await secretsIn(work)).toEqual([]);
});

test('each kind of piece is unmasked alone, which is recorded and ends an approval', async () => {
  const { work, finding, pieces } = await planted();
  const shown = [];
  for (const [at, path] of pieces.entries()) {
    await colleague.patch(`/findings/${finding.id}`, { review: 'approved' });
    expect(await owner.get(path)).toMatchObject({ text: expect.stringContaining('••••'), secrets: 1 });
    await unmask(path);
    shown.push(['steps', 'place', 'file'][at]);
    expect(await secretsIn(work)).toEqual(shown.toSorted());
    expect((await work.read(finding)).review).toBe('in_review');
  }
  const history = (await work.revisions(finding)).filter(({ username }) => username === 'olive');
  expect(history.slice(0, 3)).toMatchObject([
    { detail: 'Unmasked the secrets in request.txt' },
    { places: [{ before: { unmasked: false }, after: { unmasked: true } }] },
    { detail: 'Unmasked the secrets in the steps to reproduce' },
  ]);
  expect(await work.places(finding)).toMatchObject([{ unmasked: true }]);
  expect((await owner.get(`/findings/${finding.id}/attachments`)).items).toMatchObject([{ unmasked: true }]);

  await unmask(pieces[0], false);
  const { items } = await owner.get(`/audit?pentest_id=${work.id}&q=masked`);
  expect(items.map(({ sentence }) => sentence.replaceAll(finding.ref, 'REF'))).toEqual([
    'olive masked the secrets in the reproduction of REF "Plugin 100"',
    'olive unmasked the secrets in the file request.txt of REF "Plugin 100"',
    'olive unmasked the secrets in the evidence at the place 192.0.2.1 of REF',
    'olive unmasked the secrets in the reproduction of REF "Plugin 100"',
  ]);
});

test('a repeat changes nothing, and keeps an approval', async () => {
  const { work, finding, pieces } = await plantedAndUnmasked();
  const approved = await colleague.patch(`/findings/${finding.id}`, { review: 'approved' });
  for (const path of pieces) await unmask(path);
  expect(await work.read(finding)).toEqual(approved);
});

test('only the text that was read is unmasked', async () => {
  const { work, finding, place, pieces } = await planted();
  const read = await Promise.all(pieces.slice(0, 2).map((path) => owner.get(path)));
  await work.edit(finding, { reproduction: 'password=Zq9other' });
  await work.decide(place, { evidence: 'password=Zq9other' });
  for (const [at, { etag }] of read.entries()) {
    const reply = owner.send('PATCH', pieces[at], { unmasked: true }, { 'If-Match': `"${etag}"` });
    await expectRefusal(reply, 412, 'has changed');
  }
  expect(await secretsIn(work)).toEqual([]);
});

test('what is empty, or is no text, cannot be unmasked', async () => {
  const work = await newWork(owner);
  const finding = await owner.post(`${work.path}/findings`, { title: 'A' });
  const file = await owner.post(`/findings/${finding.id}/attachments`, uploadForm('\0\0', 'dump.bin'));
  for (const path of [stepsOf(finding), placeOf((await work.places(finding))[0]), fileOf(file)]) {
    expect(await owner.get(path)).toMatchObject({ text: null, form: 'none', secrets: 0 });
    await expectRefusal(owner.send('PATCH', path, { unmasked: true }), 409, 'nothing to unmask');
  }
});

test('new text is masked again, also when the old text returns', async () => {
  const { work, finding, place } = await plantedAndUnmasked();
  await work.edit(finding, { title: 'Another' });
  await work.ingest(scanOf(2, { output: 'Cookie: sid=Zq9later' }));
  expect(await secretsIn(work)).toEqual(['file', 'place', 'steps']);

  await work.decide(place, { later_evidence: 'accept' });
  await work.edit(finding, { reproduction: 'password=Zq9new' });
  expect(await secretsIn(work)).toEqual(['file']);
  await work.edit(finding, { reproduction: finding.reproduction });
  await work.decide(place, { evidence: place.evidence });
  expect(await secretsIn(work)).toEqual(['file']);
});

test('undoing an import does not unmask the evidence that returns', async () => {
  const { work, place } = await planted();
  await unmask(placeOf(place));
  const later = await work.ingest(scanOf(2, { output: 'Cookie: sid=Zq9later' }));
  await work.decide(place, { later_evidence: 'accept' });
  await unmask(placeOf(place));
  await work.undo(later);
  expect(await owner.get(placeOf(place))).toMatchObject({ secrets: 1, unmasked: false });
  expect(await secretsIn(work)).toEqual([]);
});

test('restoring a version, or bringing a finding back, masks all of it', async () => {
  const { work, finding, pieces } = await plantedAndUnmasked();
  await unmask(pieces[1], false);
  const [{ id }] = await work.revisions(finding);
  await owner.post(`/findings/${finding.id}/revisions/${id}/restore`);
  expect(await states(pieces)).toEqual([false, false, false]);
  expect((await work.revisions(finding))[0].detail).toContain('all secrets masked');

  for (const path of pieces) await unmask(path);
  await owner.delete(`/findings/${finding.id}`);
  await owner.post(`/findings/${finding.id}/restore`);
  expect(await states(pieces)).toEqual([false, false, false]);
});

test('a merge keeps the choices for unchanged text, and a split masks it', async () => {
  const { work, finding, place } = await plantedAndUnmasked();
  await work.decide(place, { print_evidence: 'whole' });
  const target = await owner.post(`${work.path}/findings`, { title: 'All', locations: ['elsewhere'] });
  await owner.post(`/findings/${target.id}/merge`, { from: [finding.id] });
  expect(await secretsIn(work)).toEqual(['file', 'place']);
  expect((await work.places(target)).map(({ print_evidence }) => print_evidence)).toContain('whole');

  await owner.post(`/findings/${finding.id}/restore`);
  expect(await secretsIn(work)).toEqual([]);
});

test('evidence that a merge adds to an unmasked place is masked with it', async () => {
  const { work, finding, place } = await planted();
  await unmask(placeOf(place));
  await work.ingest(scanOf(1, { plugin: '200', output: 'password=Zq9merged' }));
  const other = await work.edit((await work.findings())[1], { status: 'open' });
  await owner.post(`/findings/${finding.id}/merge`, { from: [other.id] });
  expect(await owner.get(placeOf(place))).toMatchObject({ secrets: 2, unmasked: false });
});

test('a retest begins masked, and keeps how much is printed', async () => {
  const { work, place } = await plantedAndUnmasked();
  await work.decide(place, { print_evidence: 'whole' });
  const retest = await work.retest();
  expect(await secretsIn(retest)).toEqual([]);
  expect(await retest.list('occurrences')).toMatchObject([{ print_evidence: 'whole', unmasked: false }]);
});

test('a person chooses how much evidence prints, and the preview agrees with the report', async () => {
  const work = await newWork(owner);
  const hosts = [1, 2, 3, 4, 5];
  const output = (n) => `start${n}\n${'a line of output\n'.repeat(100)}end${n}`;
  await work.ingest(scanOf(1, ...hosts.map((n) => ({ host: `192.0.2.${n}`, output: output(n) }))));
  const finding = await work.edit((await work.findings())[0], { status: 'open' });
  const places = await work.places(finding);
  async function printed() {
    const previews = await Promise.all(places.map((place) => owner.get(placeOf(place))));
    const marks = (await work.report()).match(/(start|end)\d/g);
    expect(String(previews.map(({ text }) => text)).match(/(start|end)\d/g)).toEqual(marks);
    return previews.map(({ form }) => form);
  }
  expect(await printed()).toEqual(['excerpt', 'excerpt', 'excerpt', 'none', 'none']);

  const choose = (chosen, print_evidence) =>
    owner.post(`${work.path}/occurrences/bulk`, {
      occurrence_ids: chosen.map(({ id }) => id),
      print_evidence,
    });
  await choose(places.slice(0, 2), 'none');
  await work.decide(places[4], { print_evidence: 'whole' });
  expect(await printed()).toEqual(['none', 'none', 'excerpt', 'excerpt', 'whole']);

  const [last] = await work.revisions(finding);
  expect(last.places).toMatchObject([
    { before: { print_evidence: null }, after: { print_evidence: 'whole' } },
  ]);
  await owner.post(`/findings/${finding.id}/revisions/${last.id}/restore`);
  await choose([places[0]], null);
  expect(await printed()).toEqual(['excerpt', 'none', 'excerpt', 'excerpt', 'none']);
});

test("an agent's key cannot choose, even one that may publish", async () => {
  const { work, place } = await planted();
  for (const can_publish of [false, true]) {
    const agent = await keyClient(server, owner, { pentest_id: work.id, can_publish });
    const body = { occurrence_ids: [place.id], print_evidence: 'whole' };
    await expectRefusal(agent.send('POST', `${work.path}/occurrences/bulk`, body), 403, 'cannot choose');
  }
});

test("a scanner's description that repeats its evidence is masked with it", async () => {
  const work = await newWork(owner);
  await work.ingest(scanOf(1, {}));
  const description = 'It answered to password=Zq9detail';
  const [draft] = await work.findings();
  await work.edit(draft, { status: 'open', description, reproduction: `Certain\n\n${description}` });
  const list = async () => String((await owner.send('GET', `${work.path}/remediation.csv`)).bytes);
  expect(await secretsIn(work)).toEqual([]);
  expect(await list()).toContain('password=••••••••');

  await unmask(stepsOf(draft));
  expect(await secretsIn(work)).toEqual(['detail']);
  expect(await list()).toContain(description);
});
