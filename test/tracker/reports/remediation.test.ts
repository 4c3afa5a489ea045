import { parse } from 'csv-parse/sync';
import { readSheet } from 'read-excel-file/node';
import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import {
  type apiClient,
  expectRefusal,
  keyClient,
  newPentest,
  setUpOwner,
  uploadForm,
} from '../../support/tracker.ts';
import { nucleiLine } from '../imports/vulnerability-samples.ts';
import { templateOf } from './template-parts.ts';
import { partsOf } from './word-files.ts';

const server = useServer();
let owner: ReturnType<typeof apiClient>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

const add = (path, finding) => owner.post(`${path}/findings`, { status: 'open', ...finding });

async function setPlace(finding, location, changes) {
  const { items } = await owner.get(`/findings/${finding.id}/occurrences`);
  const { id } = items.find((place) => place.location === location);
  await owner.patch(`/findings/${finding.id}/occurrences/${id}`, changes);
}

/** The rows by their headings, after checking that both formats hold the same. */
async function list(path, client = owner) {
  const [xlsx, csv] = [
    await client.send('GET', `${path}/remediation.xlsx`),
    await client.send('GET', `${path}/remediation.csv`),
  ];
  expect([xlsx.status, csv.status]).toEqual([200, 200]);
  const [titles, ...cells] = await readSheet(xlsx.bytes, { trim: false });
  expect(parse(Buffer.from(csv.bytes), { bom: true })).toEqual(
    [titles, ...cells].map((row) => row.map((cell) => String(cell ?? ''))),
  );
  return cells.map((row) => Object.fromEntries(titles.map((title, at) => [title, row[at]])));
}

test('each place that is still to be fixed is a row of plain text, the worst first', async () => {
  const { path, code } = await newPentest(owner);
  await add(path, {
    title: 'Banner',
    severity: 'low',
    status: 'accepted_risk',
    affected_asset: 'mail.example.com',
  });
  await add(path, { title: 'Mended', severity: 'high', status: 'fixed', locations: ['192.0.2.9:22'] });
  const finding = await add(path, {
    title: 'Einschleusung 注入 🐞',
    cvss_vector: 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H',
    affected_asset: 'shop.example.com',
    locations: ['https://bob:hunter2@app.example.com:8443/a', '192.0.2.1:443', '/admin'],
    description:
      '# Cause\n\nA **raw** `"id"`, \u001b[31msee\u001b[0m [this](https://example.com/x).\n\n![shot](attachment:1)',
    remediation: '- Bind\n- Check',
  });
  await setPlace(finding, '192.0.2.1:443', { state: 'fixed' });

  const rows = await list(path);
  expect(rows[0]).toEqual({
    Ref: finding.ref,
    Finding: 'Einschleusung 注入 🐞',
    Severity: 'Critical',
    'CVSS score': 9.8,
    'CVSS version': '3.1',
    Host: 'app.example.com',
    Location: expect.stringMatching(/^https:\/\/bob:(?!hunter2).+@app\.example\.com:8443\/a$/),
    Status: 'Open',
    Description: 'Cause\n\nA raw "id", see this (https://example.com/x).',
    Remediation: '• Bind\n• Check',
    Owner: null,
    'Due date': null,
  });
  expect(rows.slice(1)).toMatchObject([
    { Ref: finding.ref, Host: 'shop.example.com', Location: '/admin' },
    { Finding: 'Banner', Host: 'mail.example.com', Location: 'mail.example.com', Status: 'Accepted risk' },
  ]);

  const { bytes, headers } = await owner.send('GET', `${path}/remediation.csv`);
  expect([...bytes.subarray(0, 3)]).toEqual([0xef, 0xbb, 0xbf]);
  expect(headers.get('Content-Type')).toBe('text/csv; charset=utf-8');
  expect(headers.get('Content-Disposition')).toBe(`attachment; filename="${code}-remediation.csv"`);
});

test('nothing internal, undecided or unapproved is in it', async () => {
  const { path } = await newPentest(owner);
  expect(await list(path)).toEqual([]);
  await add(path, { title: 'INTERNAL draft', status: 'draft' });
  await add(path, { title: 'INTERNAL dismissed', status: 'false_positive' });
  await owner.send('DELETE', `/findings/${(await add(path, { title: 'INTERNAL deleted' })).id}`);
  await owner.post(`${path}/ingest`, nucleiLine({ response: 'INTERNAL evidence' }));
  const scanned = (await owner.get(`${path}/findings?status=draft`)).items.find(
    ({ title }) => !/INTERNAL/.test(title),
  );
  await owner.patch(`/findings/${scanned.id}`, {
    status: 'open',
    tags: 'INTERNAL',
    reproduction: 'INTERNAL',
  });
  await setPlace(scanned, scanned.locations[0], { note: 'INTERNAL note' });
  await owner.post(`/findings/${scanned.id}/attachments`, uploadForm('x', 'INTERNAL.txt'));
  await owner.post(
    `${path}/ingest`,
    nucleiLine({ host: 'internal.example.com', 'matched-at': 'https://internal.example.com/' }),
  );
  expect((await owner.get(`/findings/${scanned.id}/occurrences`)).items).toHaveLength(2);

  const rows = await list(path, await keyClient(server, owner, { role: 'viewer' }));
  expect(rows).toMatchObject([{ Ref: scanned.ref, Location: scanned.locations[0] }]);
  expect(JSON.stringify(rows)).not.toMatch(/internal/i);
  await owner.patch(path, { review_required: true });
  expect(await list(path)).toEqual([]);
});

test("a retest's list has each place's result and note", async () => {
  const original = await newPentest(owner);
  await add(original.path, {
    title: 'Old',
    severity: 'high',
    locations: ['a.example.com', 'b.example.com', 'c.example.com'],
  });
  const path = `/pentests/${(await owner.post(`${original.path}/retest`, {})).id}`;
  const [copy] = (await owner.get(`${path}/findings`)).items;
  await setPlace(copy, 'a.example.com', { retest_result: 'fixed' });
  await setPlace(copy, 'b.example.com', {
    retest_result: 'partly_fixed',
    note: 'Only for GET ?password=hunter22',
  });
  await add(path, { title: 'Fresh', severity: 'low' });
  expect(await list(path)).toMatchObject([
    {
      Location: 'b.example.com',
      Status: 'Open',
      'Retest result': 'Partly fixed',
      Note: 'Only for GET ?password=••••••••',
    },
    { Location: 'c.example.com', 'Retest result': 'Not retested', Note: null },
    { Finding: 'Fresh', Location: null, 'Retest result': 'New' },
  ]);
});

test("no cell is a formula, in the client's list or the team's export, however the CSV is split", async () => {
  const { path } = await newPentest(owner);
  const lines = [
    '=1+1',
    '  +1',
    '\t-1',
    'a\r@SUM(1)',
    '＝1',
    '＋1',
    '－1',
    '＠a',
    'a;=1',
    'a; "=1',
    'a\t=1',
    '\u200b=1',
  ];
  const description = `\`\`\`\n${lines.join('\n')}\n${';='.repeat(20_000)}\n\`\`\``;
  await add(path, { title: '=HYPERLINK("a")', locations: ['@a;-b'], description });
  for (const name of ['remediation', 'findings']) {
    const csv = Buffer.from((await owner.send('GET', `${path}/${name}.csv`)).bytes);
    const [titles, cells] = parse(csv, { bom: true });
    expect(cells[1]).toBe(`'=HYPERLINK("a")`);
    expect(cells[titles.indexOf('Description')]).toHaveLength(32_767);
    const pieces = [...cells, ...csv.toString().split(/[;\t\r\n]/)];
    expect(pieces.filter((piece) => /^[\s"\u200b]*[-=+@]/.test(piece.normalize('NFKC')))).toEqual([]);

    const { bytes } = await owner.send('GET', `${path}/${name}.xlsx`);
    expect(partsOf(bytes)['xl/worksheets/sheet1.xml']).not.toMatch(/<f[ >]/);
    expect((await readSheet(bytes))[1][1]).toBe('=HYPERLINK("a")');
  }
});

test('it is whole up to its own limits, and is refused beyond them', async () => {
  const { path, id } = await newPentest(owner);
  const finding = await add(path, { title: 'Everywhere', locations: ['first'] });
  const addPlaces = (from: number, to: number) =>
    server.sql(`
    insert into tracker_occurrences (pentest_id, finding_id, location, position, state)
    select ${id}, ${finding.id}, 'h' || n || '.example.com', 1000 + n, 'confirmed' from generate_series(${from}, ${to}) n`);
  await addPlaces(2, 5000);
  const rows = parse(Buffer.from((await owner.send('GET', `${path}/remediation.csv`)).bytes), {
    bom: true,
    columns: true,
  });
  expect(rows).toHaveLength(5000);
  expect(rows.at(-1)).toMatchObject({ Host: 'h5000.example.com' });

  await server.sql(
    `update tracker_findings set description = repeat('word ', 6000) where id = ${finding.id}`,
  );
  await expectRefusal(owner.send('GET', `${path}/remediation.xlsx`), 413, /128,000,000 characters/);
  await addPlaces(5001, 100_001);
  await expectRefusal(owner.send('GET', `${path}/remediation.csv`), 413, /100,000 rows/);
}, 60_000);

test("it is in the words of the engagement's template", async () => {
  const lines = [
    '{{findings_section}}',
    '{{#words}}',
    'remediation.sheet = Maßnahmen: Q1/Q2',
    'remediation.due_date = Fällig am',
    'severity.high = Hoch',
    'status.open = Offen',
    '{{/words}}',
  ];
  await owner.put('/org/report-template', uploadForm(templateOf(...lines), 'de.docx'));
  const { path } = await newPentest(owner);
  await add(path, { title: 'Lücke', severity: 'high' });
  expect(await list(path)).toMatchObject([{ Severity: 'Hoch', Status: 'Offen', 'Fällig am': null }]);
  // Excel allows neither a colon nor a slash in a sheet's name.
  const { bytes } = await owner.send('GET', `${path}/remediation.xlsx`);
  expect(partsOf(bytes)['xl/workbook.xml']).toContain('<sheet name="Maßnahmen  Q1 Q2"');
});
