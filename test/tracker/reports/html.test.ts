import { beforeAll, expect, test } from 'vitest';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { png } from '../../support/png.ts';
import { useServer } from '../../support/server.ts';
import { expectRefusal, keyClient, newPentest, setUpOwner, uploadForm } from '../../support/tracker.ts';

const server = useServer();
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

async function reportOf({ path }) {
  const reply = await owner.send('GET', `${path}/report.html`);
  expect(reply.status, reply.body?.error).toBe(200);
  const html = reply.bytes.toString();
  const main = html.slice(html.indexOf('<main>'));
  return { ...reply, html, main, text: main.replace(/<[^>]+>/g, ' ').replace(/\s+/g, ' ') };
}
const addFinding = ({ path }, fields = {}) =>
  owner.post(`${path}/findings`, { title: 'Weak cipher', ...fields });
const attach = async (finding, content, name, fields = {}) =>
  (await owner.post(`/findings/${finding.id}/attachments`, uploadForm(content, name, fields))).id;
const sectionsOf = (html) => [...html.matchAll(/<section id="(\w+)"/g)].map(([, name]) => name);

test('the executive summary is kept on the engagement, left out of lists, and opens the report', async () => {
  const pentest = await newPentest(owner, { code: 'SUM' });
  const executive_summary = '# Verdict\n\nThe risk is **high**.';
  await owner.patch(pentest.path, { executive_summary });
  expect(await owner.get(pentest.path)).toMatchObject({ executive_summary });
  expect((await owner.get('/pentests?code=SUM')).items[0]).not.toHaveProperty('executive_summary');
  await expectRefusal(
    owner.send('PATCH', pentest.path, { executive_summary: 'x'.repeat(100_001) }),
    400,
    /executive_summary/,
  );

  const { main, html, headers } = await reportOf(pentest);
  expect(main).toContain('<h2>Verdict</h2>\n<p>The risk is <strong>high</strong>.</p>');
  expect(headers.get('Content-Disposition')).toBe('attachment; filename="SUM-report.html"');
  expect(headers.get('Content-Security-Policy')).toMatch(/^default-src 'none'.*sandbox$/);
  expect(html).toContain(`http-equiv="Content-Security-Policy" content="default-src 'none'`);
});

test('an empty engagement and a bare finding print no empty parts', async () => {
  const pentest = await newPentest(owner, { executive_summary: ' \n' });
  const empty = await reportOf(pentest);
  expect(sectionsOf(empty.html)).toEqual(['severity_chart']);
  expect(empty.html).not.toMatch(/Prepared for|Test period|null|undefined/);
  await addFinding(pentest, { impact: '  ' });
  expect((await reportOf(pentest)).main).not.toMatch(/<h4>|null|undefined/);
});

test('findings come worst first, and drafts and false positives are neither named nor counted', async () => {
  const pentest = await newPentest(owner);
  await addFinding(pentest, {
    title: 'Minor',
    severity: 'low',
    status: 'fixed',
    assignee: 'secret',
    tags: 'secret',
  });
  await addFinding(pentest, { title: 'Major', severity: 'high' });
  for (const status of ['draft', 'false_positive'])
    await addFinding(pentest, { title: 'secret', severity: 'critical', status });
  const { html, text } = await reportOf(pentest);
  expect(html).not.toContain('secret');
  expect(text).toContain('2 findings: 1 open and 1 fixed. Critical 0 High 1 Medium 0 Low 1 Info 0');
  expect(text).toMatch(/High severity \S+ Major .* Low severity \S+ Minor/);
});

test("a screenshot stands where the text names it, the rest follow, and nobody else's is shown", async () => {
  const pentest = await newPentest(owner);
  const [finding, draft] = [await addFinding(pentest), await addFinding(pentest, { status: 'draft' })];
  const [later, placed, foreign] = [png(3, 2), png(5, 4), png(7, 6)];
  await attach(finding, later, 'later.png', { caption: 'Afterwards' });
  const own = await attach(finding, placed, 'login.png');
  const other = await attach(draft, foreign, 'other.png');
  await owner.patch(`/findings/${finding.id}`, {
    reproduction: `1. Open it\n   ![The form](attachment:${own})\n2. Submit it\n\n![Theirs](attachment:${other})\n![Far](https://example.com/a.png)`,
    remediation: `Compare ![](attachment:${own}) again.`,
  });
  await owner.patch(pentest.path, { executive_summary: `![](attachment:${other})` });
  const { main, text } = await reportOf(pentest);
  expect([...main.matchAll(/ src="([^"]*)"/g)].map(([, source]) => source)).toEqual(
    [placed, later].map((bytes) => `data:image/png;base64,${bytes.toString('base64')}`),
  );
  expect(text).toContain(
    'Open it Figure 1. The form Submit it The image “Theirs” is not available. Far Evidence Figure 2. Afterwards Remediation Compare (Figure 1) again.',
  );
  expect(main).toContain('<ol start="2">');
});

test('JPEG and GIF are known by their content, with their size', async () => {
  const pentest = await newPentest(owner);
  const finding = await addFinding(pentest);
  const jpeg = Buffer.from('ffd8ffe000040000ffc0000b080020003001011100ffda0008010100003f007fffd9', 'hex');
  const gif = Buffer.from('47494638396102000100800000000000ffffff2c0000000002000100000202040a003b', 'hex');
  for (const bytes of [jpeg, gif, jpeg.subarray(0, -2), gif.subarray(0, -2)])
    await attach(finding, bytes, 'misnamed.png');
  expect((await reportOf(pentest)).main.match(/width="\d+" height="\d+" src="data:[^;]+/g)).toEqual([
    'width="48" height="32" src="data:image/jpeg',
    'width="2" height="1" src="data:image/gif',
  ]);
});

test('evidence that cannot be shown is named, with the reason', async () => {
  const pentest = await newPentest(owner);
  const finding = await addFinding(pentest);
  const whole = png(40, 40, (x, y) => x * y);
  const files = {
    'cut.png': whole.subarray(0, -20),
    'flipped.png': whole.map((byte, at) => (at === 60 ? ~byte : byte)),
    'cut.jpg': Buffer.from([0xff, 0xd8, 0xff, 0xe0, 0]),
    'drawing.svg': '<svg xmlns="http://www.w3.org/2000/svg"/>',
    'large.png': Buffer.alloc(10 * 2 ** 20 + 1),
    'capture.pcap': Buffer.from('d4c3b2a102000400', 'hex'),
  };
  for (const [name, content] of Object.entries(files)) await attach(finding, content, name);
  const { main, text } = await reportOf(pentest);
  expect(main).not.toContain('<img');
  for (const name of ['cut.png', 'flipped.png', 'cut.jpg'])
    expect(text).toContain(`${name} is not shown here, because it is not a readable`);
  expect(text).toContain('drawing.svg is not shown here');
  expect(text).toContain('large.png is not shown here, because it is larger than 10 MiB');
  expect(text).toContain('capture.pcap is not shown here, because it is not an image or text');
});

test('markup stays text, and control characters do not reach the file', async () => {
  const markup = '"</style><script>x</script>';
  const pentest = await newPentest(owner, { name: markup, code: markup, client: markup });
  const long = 'A'.repeat(150_000);
  const finding = await addFinding(pentest, {
    title: markup,
    locations: [markup, 'b'],
    description: `${markup} [a](javascript:x) \x1b[31mred\x1b[0m \x07\n\n\`\`\`\n${markup}${long}\n\`\`\``,
  });
  await attach(finding, png(2, 2), 'a.png', { caption: markup });
  const { html, text } = await reportOf(pentest);
  expect(html).not.toMatch(/<script|href="javascript/);
  expect(html.split('</style>')).toHaveLength(2);
  expect(html.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
  expect(text).toContain(' red \uFFFD');
  expect(text).toContain(long);
});

test('scope and appendix list what was marked and found, and say where they were cut', async () => {
  const pentest = await newPentest(owner);
  await owner.post(`${pentest.path}/ip-ranges`, {
    cidr: '192.0.2.0/24',
    label: 'Office',
    scope: 'in_scope',
    notes: 'secret',
  });
  await owner.post(`${pentest.path}/assets/scope`, { value: '192.0.2.1', scope: 'out_of_scope' });
  const ports = (count) => Array.from({ length: count }, (_, n) => nmapPort(n + 1, 'open'));
  const hosts = [
    nmapHost({ address: '192.0.2.1', ports: ports(1) }),
    nmapHost({ address: '192.0.2.2', ports: ports(2001) }),
  ];
  await owner.post(`${pentest.path}/ingest`, nmapReport(hosts.join('')));
  await addFinding(pentest, { locations: Array.from({ length: 53 }, (_, n) => `/page/${n}`) });
  const { text } = await reportOf(pentest);
  expect(text).toMatch(/In scope .*192.0.2.0\/24 Office Out of scope .*192.0.2.1 IP address/);
  expect(text).not.toContain('secret');
  expect(text).toContain('/page/52 ');
  const appendix = text.slice(text.indexOf('Appendix: hosts'));
  expect(appendix).toContain('192.0.2.2 2000/tcp');
  expect(appendix).toContain('the first 2,000 of 2,001 rows');
  expect(appendix).not.toContain('192.0.2.1 ');
});

test('beyond the limit on findings, all are still counted and the cut is stated', async () => {
  const pentest = await newPentest(owner);
  await server.sql(`
    insert into tracker_findings (pentest_id, ref, title, created_by)
    select ${pentest.id}, 'N-' || n, 'Noise', 'olive' from generate_series(1, 2000) n;
    insert into tracker_occurrences (pentest_id, finding_id, position, state, by_hand)
    select pentest_id, id, 0, 'confirmed', true from tracker_findings where pentest_id = ${pentest.id}`);
  await addFinding(pentest, { title: 'Worst', severity: 'critical' });
  const { text, main } = await reportOf(pentest);
  expect(main.split('<article>')).toHaveLength(2001);
  expect(text).toContain('Critical 1 High 0 Medium 0 Low 0 Info 2,000');
  expect(text).toMatch(/Only the 2,000 most severe of 2,001 findings .* Critical severity \S+ Worst/);
});

test("a retest's report gives each result and the changes, but not to a key for the retest alone", async () => {
  const original = await newPentest(owner, { name: 'First round' });
  const scan = (...ports) =>
    nmapReport(nmapHost({ address: '192.0.2.7', ports: ports.map((port) => nmapPort(port, 'open')) }));
  await owner.post(`${original.path}/ingest`, scan(23));
  await owner.post(
    `${original.path}/ingest`,
    nmapReport(nmapHost({ address: '192.0.2.8', ports: [nmapPort(21, 'open'), nmapPort(22, 'open')] })),
  );
  for (const title of ['Telnet', 'Old TLS']) await addFinding(original, { title });
  const { id } = await owner.post(`${original.path}/retest`, { name: 'Second round' });
  const retest = { path: `/pentests/${id}` };
  const [telnet] = (await owner.get(`${retest.path}/findings?q=Telnet`)).items;
  await owner.patch(`/findings/${telnet.id}`, { retest_result: 'fixed' });
  await owner.post(`${retest.path}/ingest`, scan(8443));
  await addFinding(retest, { title: 'Debug page' });
  await addFinding(retest, { title: 'secret', status: 'draft' });

  const { html, text } = await reportOf(retest);
  expect(html).toContain('Retest report');
  expect(html).not.toContain('secret');
  expect(text).toContain('3 findings: 1 new, 1 fixed and 1 not retested.');
  expect(text).toContain('Telnet Info Retest result Fixed');
  expect(text).toMatch(
    /First round.* New \S+ Debug page Info Not tested again \S+ Old TLS Info Gone \S+ Telnet/,
  );
  expect(text).toContain('New 192.0.2.7 8443/tcp');
  expect(text).toMatch(/ports not tested again .*192.0.2.8 21\/tcp, 22\/tcp/);

  const agent = await keyClient(server, owner, { pentest_id: id });
  const own = (await agent.send('GET', `${retest.path}/report.html`)).bytes.toString();
  expect(own).toContain('without access to the earlier test');
  expect(own).not.toMatch(/First round|23\/tcp/);
});
