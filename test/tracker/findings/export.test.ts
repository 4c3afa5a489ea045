import { strFromU8, unzipSync } from 'fflate';
import { readSheet } from 'read-excel-file/node';
import { beforeAll, expect, test } from 'vitest';
import { parseXml } from '../../../lib/formats/xml/document.ts';
import { useServer } from '../../support/server.ts';
import {
  type apiClient,
  expectRefusal,
  keyClient,
  newPentest,
  setUpOwner,
  uploadForm,
} from '../../support/tracker.ts';

const server = useServer();
let owner: ReturnType<typeof apiClient>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

async function engagementWith(...inputs) {
  const pentest = await newPentest(owner);
  const findings = [];
  for (const input of inputs) findings.push(await owner.post(`${pentest.path}/findings`, input));
  return { ...pentest, findings, xlsx: `${pentest.path}/findings.xlsx` };
}

/** Reads a workbook with an independent reader, after checking that each part is well-formed XML. */
async function download(path, client = owner) {
  const { status, bytes, headers } = await client.send('GET', path);
  expect(status).toBe(200);
  const parts = Object.fromEntries(
    Object.entries(unzipSync(bytes)).map(([name, part]) => [name, strFromU8(part)]),
  );
  for (const xml of Object.values(parts)) parseXml(xml);
  const [titles, ...cells] = await readSheet(bytes, { trim: false });
  const rows = cells.map((row) => Object.fromEntries(titles.map((title, at) => [title, row[at]])));
  return { headers, titles, rows, sheet: parts['xl/worksheets/sheet1.xml'], styles: parts['xl/styles.xml'] };
}

test('a workbook has the findings with real numbers and dates, the most severe first', async () => {
  const { xlsx, code, findings } = await engagementWith(
    { title: 'Banner', severity: 'low', status: 'accepted_risk' },
    {
      title: 'Injection 注入 🐞',
      cvss_vector: 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H',
      locations: ['a', 'b'],
      impact: '  one\r\ntwo',
    },
  );
  for (const name of ['1.png', '2.png'])
    await owner.post(`/findings/${findings[1].id}/attachments`, uploadForm('x', name));
  const { headers, rows } = await download(xlsx);
  expect(headers.get('Content-Type')).toBe(
    'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
  );
  expect(headers.get('Content-Disposition')).toBe(`attachment; filename="${code}-findings.xlsx"`);
  expect(rows).toMatchObject([
    {
      Ref: `${code}-002`,
      Title: 'Injection 注入 🐞',
      Severity: 'Critical',
      'CVSS score': 9.8,
      'CVSS version': '3.1',
      Locations: 'a\nb',
      Impact: '  one\ntwo',
      Attachments: '1.png\n2.png',
    },
    { Title: 'Banner', 'CVSS score': null, Status: 'Accepted risk', 'Retest result': null },
  ]);
  expect(Math.abs(rows[0]['Created (UTC)'] - Date.parse(findings[1].created_at))).toBeLessThan(1000);
});

test('it has a frozen header, widths, filters and a colour for each severity', async () => {
  const severities = ['info', 'low', 'medium', 'high', 'critical'];
  const { xlsx } = await engagementWith(...severities.map((severity) => ({ title: 'A', severity })));
  const { sheet, styles, titles } = await download(xlsx);
  expect(sheet).toMatch(/<pane ySplit="1"[^>]* state="frozen"/);
  expect(sheet).toContain('<autoFilter ref="A1:W6"/>');
  expect(sheet.match(/<col /g)).toHaveLength(titles.length);
  const fillIds = [...styles.split('<cellXfs')[1].matchAll(/fillId="(\d+)"/g)].map(([, id]) => id);
  const used = [...sheet.matchAll(/<c r="C\d" s="(\d+)"/g)].map(([, style]) => fillIds[style]);
  expect(new Set(used).size).toBe(severities.length + 1);
  expect(used).not.toContain('0');
});

test('control characters are replaced and the rest of the text is intact', async () => {
  const { xlsx } = await engagementWith({
    title: '_x0041_',
    description: 'a\u0003b\u000bc <x> & y\uffff]]>',
  });
  const { rows, sheet } = await download(xlsx);
  expect(rows[0].Description).toBe('a\ufffdb\ufffdc <x> & y\ufffd]]>');
  expect(sheet).toContain('>_x005F_x0041_<');
});

test('a title stays whole, and only a cell over the limit is cut, with a mark', async () => {
  const [title, impact] = ['t'.repeat(200), '&'.repeat(32_767)];
  const { xlsx } = await engagementWith({
    title,
    impact,
    description: 'd'.repeat(40_000),
    remediation: '🐞'.repeat(20_000),
    reproduction: `x${'🐞'.repeat(20_000)}`,
  });
  const [row] = (await download(xlsx)).rows;
  expect(row).toMatchObject({ Title: title, Impact: impact });
  expect(row.Description).toHaveLength(32_767);
  for (const cut of [row.Description, row.Remediation, row.Reproduction]) {
    expect(cut).toMatch(/^[xd🐞]+… \[cut to fit the cell\]$/u);
    expect(cut.length).toBeLessThanOrEqual(32_767);
  }
});

test('text that looks like a formula or a number stays text', async () => {
  const titles = ['=1+1', '+1', '-1', '@SUM(A1)', '007'];
  const { xlsx } = await engagementWith(...titles.map((title) => ({ title })));
  const { rows, sheet } = await download(xlsx);
  expect(rows.map((row) => row.Title)).toEqual(titles);
  expect(sheet).not.toMatch(/<f[ >]/);
});

test("both exports take the list's filters, and an agent gets its one engagement", async () => {
  const { id, code, xlsx } = await engagementWith({ title: 'In', tags: 'pci' }, { title: 'Out' });
  expect((await download(`${xlsx}?tag=pci`)).rows).toMatchObject([{ Title: 'In' }]);
  expect((await download('/findings.xlsx?tag=pci')).rows).toMatchObject([{ Engagement: code, Title: 'In' }]);
  expect((await download(`${xlsx}?severity=high`)).rows).toEqual([]);
  const agent = await keyClient(server, owner, { pentest_id: id });
  expect((await download('/findings.xlsx', agent)).rows).toHaveLength(2);
});

test('an export is not paged, and one over the row limit is refused', async () => {
  const { id, xlsx } = await engagementWith();
  await server.sql(`
    insert into tracker_findings (pentest_id, ref, title, status, created_by)
    select ${id}, 'R-' || n, md5(n::text), case when n <= 650 then 'open' else 'draft' end, 'olive'
    from generate_series(1, 50001) n;
    insert into tracker_occurrences (pentest_id, finding_id, position, state, by_hand)
    select pentest_id, id, 0, case status when 'open' then 'confirmed' else 'proposed' end, true
    from tracker_findings where pentest_id = ${id}`);
  const { rows } = await download(`${xlsx}?status=open&sort=-ref`);
  expect(rows.map((row) => row.Ref)).toEqual(Array.from({ length: 650 }, (_, at) => `R-${650 - at}`));
  await expectRefusal(owner.send('GET', xlsx), 413, /at most 50000 findings/);
});
