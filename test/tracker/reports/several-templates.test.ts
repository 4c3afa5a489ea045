import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { expectRefusal, keyClient, newPentest, setUpOwner, uploadForm } from '../../support/tracker.ts';
import { paragraphOf, partsOf, wordsOf, zipOf } from './word-files.ts';

const ALL = '/org/report-templates';
const DEFAULT = '/org/report-template';
const BODY = 'word/document.xml';
const server = useServer({ settings: { pdf: { soffice: 'no-such-program' } } });
let owner: Awaited<ReturnType<typeof setUpOwner>>;
let starter: Record<string, string>;

beforeAll(async () => {
  owner = await setUpOwner(server);
  starter = partsOf((await owner.send('GET', `${DEFAULT}/starter`)).bytes);
});

function form(mark, fields = {}) {
  const body = paragraphOf(`Layout ${mark}.`) + paragraphOf('{{findings}}');
  const parts = { ...starter, [BODY]: starter[BODY].replace(/(?<=<w:body>).*(?=<w:sectPr>)/s, body) };
  return uploadForm(zipOf(parts), `${mark}.docx`, fields);
}

async function layoutOf({ path }) {
  const { bytes } = await owner.send('GET', `${path}/report.docx`);
  return /Layout (\w+)\./.exec(wordsOf(partsOf(bytes)[BODY]))?.[1] ?? 'standard';
}

const pick = ({ path }, body) => owner.put(`${path}/report/template`, body);

test('an engagement follows the default until it picks a template, and its retest keeps the choice', async () => {
  const [follows, picks, plain] = [await newPentest(owner), await newPentest(owner), await newPentest(owner)];
  const layouts = () => Promise.all([follows, picks, plain].map(layoutOf));
  const german = await owner.post(ALL, form('german', { name: 'Für Globex' }));
  expect(await layouts()).toEqual(['standard', 'standard', 'standard']);

  const { template: house } = await owner.put(DEFAULT, form('house'));
  expect(await pick(picks, { template_id: german.id })).toMatchObject({ name: 'Für Globex' });
  expect(await pick(plain, { standard: true })).toMatchObject({ name: null, standard: true });
  expect(await layouts()).toEqual(['house', 'german', 'standard']);
  for (const [original, layout] of [
    [picks, 'german'],
    [plain, 'standard'],
  ]) {
    const { id } = await owner.post(`${original.path}/retest`, {});
    expect(await layoutOf({ path: `/pentests/${id}` })).toBe(layout);
  }

  expect(await owner.put(`${ALL}/${german.id}`, form('revised'))).toMatchObject({ name: 'Für Globex' });
  expect((await owner.put(DEFAULT, form('newer'))).template).toMatchObject({
    id: house.id,
    name: 'newer.docx',
  });
  expect(await layouts()).toEqual(['newer', 'revised', 'standard']);
  const download = await owner.send('GET', `${ALL}/${german.id}/download`);
  expect(download.headers.get('Content-Disposition')).toContain('Globex.docx');
  expect(partsOf(download.bytes)[BODY]).toContain('revised');

  const agent = await keyClient(server, owner, { pentest_id: follows.id });
  expect((await agent.get(`${follows.path}/report/template`)).templates).toEqual([
    { id: house.id, name: 'newer.docx', is_default: true },
  ]);

  await expectRefusal(
    owner.send('DELETE', `${ALL}/${house.id}`),
    409,
    new RegExp(`used by ${follows.code}\\.`),
  );
  await owner.patch(`${ALL}/${german.id}`, { is_default: true });
  expect((await owner.get(ALL)).items).toMatchObject([
    { id: german.id, is_default: true, used_by: { total: 3 } },
    { id: house.id, is_default: false, used_by: { total: 0, codes: [] } },
  ]);
  await expectRefusal(
    owner.send('DELETE', DEFAULT),
    409,
    new RegExp(`used by ${picks.code}-RT, ${picks.code}\\.`),
  );
  await owner.patch(`${ALL}/${house.id}`, { is_default: true });
  await owner.delete(`${ALL}/${german.id}?force=true`);
  expect(await layouts()).toEqual(['newer', 'newer', 'standard']);
  await owner.delete(DEFAULT);
  expect(await layouts()).toEqual(['standard', 'standard', 'standard']);

  expect((await owner.get('/audit?page_size=100')).items.map(({ sentence }) => sentence)).toEqual(
    expect.arrayContaining([
      'olive added the report template Für Globex',
      `olive picked the report template Für Globex for the engagement ${picks.code}`,
      `olive picked the standard report template for the engagement ${plain.code}`,
      'olive made the report template Für Globex the default',
      'olive deleted the report template Für Globex',
    ]),
  );
});

test('names are unique, a choice is one thing, and the number of templates is limited', async () => {
  const { id } = await owner.post(ALL, form('first', { is_default: 'true' }));
  const second = await owner.post(ALL, form('second'));
  const taken = /The name "FIRST.docx" is taken/;
  await expectRefusal(owner.send('POST', ALL, form('FIRST')), 409, taken);
  const clash = { name: 'FIRST.docx', is_default: true };
  await expectRefusal(owner.send('PATCH', `${ALL}/${second.id}`, clash), 409, taken);
  await expectRefusal(owner.send('PUT', `${ALL}/${id}`, uploadForm('text', 'a.docx')), 400, /not a \.docx/);
  const pentest = await newPentest(owner);
  expect(await layoutOf(pentest)).toBe('first');
  const both = { template_id: id, standard: true };
  await expectRefusal(owner.send('PUT', `${pentest.path}/report/template`, both), 400, /standard must not/);

  for (let count = 2; count < 50; count++) await owner.post(ALL, form(`n${count}`));
  await expectRefusal(owner.send('POST', ALL, form('more')), 409, /may keep 50 templates/);
});

test('without LibreOffice, the reply says how to get it', async () => {
  const { path } = await newPentest(owner);
  const advice = /apt install libreoffice-writer.*pdf\.soffice/;
  await expectRefusal(owner.send('GET', `${path}/report.pdf`), 503, advice);
  expect((await owner.get(`${path}/report/template`)).pdf_problem).toMatch(advice);
});
