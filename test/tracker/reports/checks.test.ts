import { createHash } from 'node:crypto';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { addExampleEngagements } from '../../../runtimes/demo/tracker.ts';
import { png } from '../../support/png.ts';
import { useServer } from '../../support/server.ts';
import { expectRefusal, keyClient, newPentest, PASSWORD, signIn, uploadForm } from '../../support/tracker.ts';
import { LOSSY_WEBP } from '../../support/webp.ts';
import { nucleiLine } from '../imports/vulnerability-samples.ts';
import { paragraphOf, partsOf, wordsOf, zipOf } from './word-files.ts';

const server = useServer(() => ({ settings: { pdf: { soffice: 'no-such-soffice' } } }));
let owner: Awaited<ReturnType<typeof signIn>>;
let globex: Awaited<ReturnType<typeof newPentest>>;

const mark = ({ path }, value, scope = 'in_scope') => owner.post(`${path}/assets/scope`, { value, scope });
const checksOf = async ({ path }, client = owner) =>
  (await client.get(`${path}/report/checks?page_size=500`)).items;
const waive = ({ path }, checks, reason = 'Agreed with the client') =>
  owner.post(`${path}/report/waivers`, { digests: checks.map(({ digest }) => digest), reason });
const issue = ({ path }, version) => owner.send('POST', `${path}/reports`, { version });

beforeAll(async () => {
  await addExampleEngagements(server.url, PASSWORD);
  owner = await signIn(server, 'demo');
  globex = await newPentest(owner, { client: 'Globex Bank Ltd', code: 'GLOBEX' });
  await mark(globex, 'www.gbank.com');
  await owner.post(`${globex.path}/ip-ranges`, { cidr: '198.18.4.0/24', scope: 'in_scope' });
  await owner.post(`${globex.path}/ip-ranges`, { cidr: '10.0.0.0/8', scope: 'in_scope' });
});

/** An engagement that passes, with one finding, unless `written` or `details` spoil it. */
async function engagement(written = {}, details = {}) {
  const pentest = await newPentest(owner, {
    client: 'Acme',
    executive_summary: 'The risk is low.',
    ...details,
  });
  await mark(pentest, '*.acme.com');
  await mark(pentest, 'pay.acme.com', 'out_of_scope');
  const finding = await owner.post(`${pentest.path}/findings`, {
    title: 'Weak ciphers',
    severity: 'low',
    affected_asset: 'www.acme.com',
    description: 'The server offers RC4.',
    remediation: 'Switch it off.',
    ...written,
  });
  return { ...pentest, finding, findingPath: `/findings/${finding.id}` };
}

test("the demo engagement's report passes its checks, with no waiver", async () => {
  const [{ id }] = (await owner.get('/pentests?code=EXT-01')).items;
  expect(await owner.get(`/pentests/${id}/report/checks`)).toMatchObject({ items: [], standing: 0 });
  expect((await issue({ path: `/pentests/${id}` }, '1.0')).status).toBe(201);
});

describe('what is planted in a finding is named', () => {
  test.each([
    [{ title: 'TODO name this' }, 'leftover', 'title', /"TODO"/],
    [{ impact: 'It harms [client].' }, 'leftover', 'impact', /\[client\]/],
    [{ impact: '![The form](attachment:999999)' }, 'broken_picture', 'impact', /no such attachment/],
    [{ impact: '![The form](form.png)' }, 'broken_picture', 'impact', /no attachment/],
    [{ description: ' ' }, 'empty', 'description', /no description/],
    [{ remediation: null }, 'empty', 'remediation', /no remediation/],
    [{ locations: ['https://pay.acme.com/'] }, 'out_of_scope', 'locations', /^pay.acme.com is out of scope/],
    [{ locations: ['198.19.0.7:22'] }, 'out_of_scope', 'locations', /^198.19.0.7 is not in scope/],
    [{ remediation: 'Also patch PAY.acme.com.' }, 'out_of_scope', 'remediation', /pay.acme.com/],
    [{ impact: 'We reached 172.16.0.9 from there.' }, 'out_of_scope', 'impact', /172.16.0.9/],
    [{ impact: 'We reached shop.initech.com from there.' }, 'out_of_scope', 'impact', /shop.initech.com/],
    [{ reproduction: 'Sign in with the password Winter2024!' }, 'secret', 'reproduction', /password/],
    [{ impact: 'globex-bank loses money.' }, 'other_engagement', 'impact', /Globex Bank Ltd .* GLOBEX/],
    [{ remediation: 'Patch https://mail.gbank.com/.' }, 'other_engagement', 'remediation', /mail.gbank.com/],
    [{ references: 'As on 198.18.4.20' }, 'other_engagement', 'references', /198.18.4.20/],
  ])('%j', async (written, kind, part, message) => {
    const pentest = await engagement(written);
    const { id, ref } = pentest.finding;
    expect(await checksOf(pentest)).toMatchObject([
      {
        kind,
        message: expect.stringMatching(message),
        place: `${ref}, ${part}`,
        finding_id: id,
        link: `${server.url}/#/engagements/${pentest.id}/findings/${id}`,
        waiver: null,
      },
    ]);
  });
});

test('citations, payloads, versions, file names and what stands for a host in scope raise nothing', async () => {
  const pentest = await engagement(
    {
      description: `ASP.NET 4.0.30.1 reads web.config and document.domain, as cwe.mitre.org and https://vendor.com/advisory say.
        It fetches http://169.254.169.254/ and http://127.0.0.1/ for attacker.com, or anyone in 10.0.0.0/8. Write to soc@acme.com.`,
      locations: [
        'https://www.acme.com/go?to=https://elsewhere.com/',
        'https://app.hosting.net/login',
        '192.0.2.80:443',
      ],
      references: 'https://owasp.org/ and downloads.vendor.com, and 10.1.2.3',
    },
    { description: 'All but pay.acme.com. We test from 198.19.0.9.' },
  );
  await mark(pentest, 'https://app.hosting.net/app');
  const { id } = await owner.post(`${pentest.path}/assets`, { kind: 'domain', value: 'www.acme.com' });
  await owner.post(`/assets/${id}/aliases`, { value: '192.0.2.80' });
  expect(await checksOf(pentest)).toEqual([]);
});

test("the engagement's own texts, attachments and tables are checked too", async () => {
  const pentest = await engagement(
    {},
    { client: null, executive_summary: null, name: 'Test TBD', description: 'VPN password: Winter2024!' },
  );
  const attach = (content, name, fields?) =>
    owner.post(`${pentest.findingPath}/attachments`, uploadForm(content, name, fields));
  await attach('not a picture', 'broken.png');
  await attach(png(2, 2), 'good.png', { caption: 'FIXME' });
  await attach(
    `TODO\nHost: www.gbank.com\nCookie: sid=0123456789abcdef\n${'line\n'.repeat(20_000)}`,
    'log.txt',
  );
  await owner.post(`${pentest.path}/ip-ranges`, {
    cidr: '192.0.2.0/28',
    scope: 'in_scope',
    label: 'Globex Bank DMZ',
  });
  const { ref } = pentest.finding;
  expect((await checksOf(pentest)).map(({ kind, place }) => `${kind}: ${place}`)).toEqual([
    'secret: Engagement description',
    `other_engagement: ${ref}, attachment log.txt`,
    'other_engagement: Labels of ranges',
    'leftover: Engagement name',
    `leftover: ${ref}, attachment good.png`,
    `broken_picture: ${ref}, attachment broken.png`,
    'empty: Client',
    'empty: Executive summary',
    `cut: ${ref}, attachment log.txt`,
  ]);
  expect(await owner.get(`${pentest.path}/report/checks?kind=leftover&page_size=1&page=2`)).toMatchObject({
    items: [{ quote: 'FIXME' }],
    total: 2,
    standing: 9,
  });
});

test("a password that the checks find in the engagement's description does not print", async () => {
  const description = [
    'Use the VPN as user tester, password Zq9one!2026. The **Wi-Fi password** is `Zq9two#77`.',
    'Backup login: tester2 / Zq9three\\_4x\\*',
    '|User|Password|\n|-|-|\n|bob|Zq9four4|',
    'The other password is `Zq9\\#five5`.',
    'The portal is in scope.',
  ].join('\n\n');
  const pentest = await engagement({}, { description });
  const checks = await checksOf(pentest);
  expect(checks).toMatchObject([{ kind: 'secret', place: 'Engagement description' }]);
  const html = String((await owner.send('GET', `${pentest.path}/report.html`)).bytes);
  expect(html + JSON.stringify(checks)).not.toContain('Zq9');
  expect(html).toMatch(/user tester, password •{8}\. .*bob.*The portal is in scope/s);
});

test('work that waits is named, and more of it needs a new waiver', async () => {
  const pentest = await engagement({}, { review_required: true });
  const scan = (host) =>
    owner.post(`${pentest.path}/ingest`, nucleiLine({ 'matched-at': `https://${host}/`, host }));
  await scan('a.acme.com');
  const [draft] = (await owner.get(`${pentest.path}/findings?status=draft`)).items;
  await owner.post(`${pentest.findingPath}/merge`, { from: [draft.id] });
  await scan('b.acme.com');
  await owner.post(`${pentest.path}/findings`, { title: 'TODO', status: 'draft' });
  const agent = await keyClient(server, owner, { pentest_id: pentest.id });
  await agent.patch(pentest.findingPath, { severity: 'high' });
  const checks = await checksOf(pentest);
  expect(checks.map(({ kind, message }) => `${kind}: ${message}`)).toEqual([
    'unapproved: The finding is not approved, so the report leaves it out',
    'waiting: 1 draft waits for triage, outside the report',
    expect.stringMatching(/^waiting: \d occurrences? waits? for triage$/),
    'waiting: 1 proposal waits for a person',
  ]);
  await waive(pentest, checks);
  await scan('c.acme.com');
  expect((await checksOf(pentest)).filter(({ waiver }) => !waiver)).toMatchObject([
    { finding_id: pentest.finding.id },
  ]);
});

test('a template that prints no findings is named, and so is an earlier client in it', async () => {
  const pentest = await engagement();
  const starter = partsOf((await owner.send('GET', '/org/report-template/starter')).bytes);
  const body = starter['word/document.xml'].replace(
    /(?<=<w:body>).*(?=<w:sectPr>)/s,
    paragraphOf('For {{client}}, not for Glo', 'bex Bank'),
  );
  await owner.put(
    '/org/report-template',
    uploadForm(zipOf({ ...starter, 'word/document.xml': body }), 'bare.docx'),
  );
  const checks = await checksOf(pentest);
  await owner.delete('/org/report-template');
  expect(checks).toMatchObject([
    { kind: 'other_engagement', place: 'Word template' },
    { kind: 'template', link: expect.stringMatching(/#\/settings\/report-template$/) },
  ]);
});

test('custom fields are checked if they print, and named if they are required and empty', async () => {
  const fields = [
    { applies_to: 'engagement', name: 'vpn', label: 'VPN password', type: 'text', in_report: true },
    { applies_to: 'finding', name: 'internal', label: 'Internal', type: 'markdown', in_report: false },
    { applies_to: 'finding', name: 'effort', label: 'Effort', type: 'number', required: true },
    { applies_to: 'finding', name: 'days', label: 'Days', type: 'number', required: true },
  ];
  for (const field of fields) {
    const { id } = await owner.post('/org/fields', field);
    onTestFinished(() => owner.delete(`/org/fields/${id}?discard_values=true`));
  }
  const pentest = await engagement({ fields: { internal: 'TODO', days: 0 } }, { fields: { vpn: 'letmein' } });
  expect(await checksOf(pentest)).toMatchObject([
    { kind: 'secret', place: 'VPN password' },
    { kind: 'empty', place: `${pentest.finding.ref}, Effort` },
  ]);
});

test("a scanner's cookie is no check while it is masked, and is one once it is unmasked", async () => {
  const pentest = await engagement();
  const request = 'GET / HTTP/1.1\r\nCookie: sid=0123456789abcdef\r\n\r\n';
  await owner.post(
    `${pentest.path}/ingest`,
    nucleiLine({ 'matched-at': 'https://a.acme.com/', host: 'a.acme.com', request }),
  );
  const [{ id }] = (await owner.get(`${pentest.path}/findings?status=draft`)).items;
  await owner.patch(`/findings/${id}`, { status: 'open', description: 'Seen.', remediation: 'Patch.' });
  expect(await checksOf(pentest)).toEqual([]);
  const [place] = (await owner.get(`/findings/${id}/occurrences`)).items;
  const printed = `/findings/${id}/occurrences/${place.id}/printed`;
  await owner.patch(printed, { unmasked: true }, { 'If-Match': (await owner.get(printed)).etag });
  expect(await checksOf(pentest)).toMatchObject([{ kind: 'secret', quote: 'Cookie: sid=••••••••' }]);
});

test('a host is one check however often it is named', async () => {
  const pentest = await engagement({
    locations: Array.from({ length: 120 }, (_, n) => `https://pay.acme.com/${n}`),
    impact: 'Anyone can use pay.acme.com for free.',
  });
  expect(await checksOf(pentest)).toMatchObject([
    {
      count: 121,
      quote: 'Anyone can use pay.acme.com for free.',
      also_in: [{ place: `${pentest.finding.ref}, locations` }],
    },
  ]);
});

describe('other engagements', () => {
  const written = { remediation: 'Do as Globex Bank did on www.gbank.com.' };

  test("the same client's engagements, and a retest's original, are no other client", async () => {
    expect(await checksOf(await engagement(written, { client: 'GLOBEX BANK' }))).toEqual([]);
    const original = await engagement(
      { remediation: 'Umbrella should patch www.umb.com.' },
      { client: 'Umbrella' },
    );
    await mark(original, 'www.umb.com');
    const retest = await owner.post(`${original.path}/retest`, {
      client: 'Parasol',
      executive_summary: 'Fine.',
    });
    expect(await checksOf({ path: `/pentests/${retest.id}` })).toEqual([]);
  });

  test('a key for one engagement learns nothing of them, and can neither waive nor issue', async () => {
    const pentest = await engagement(written);
    const agent = await keyClient(server, owner, { pentest_id: pentest.id, can_publish: true });
    const checks = await checksOf(pentest);
    expect(checks).toHaveLength(2);
    await waive(pentest, checks, 'GLOBEX agreed to be named');
    expect((await issue(pentest, '1')).body.waivers).toHaveLength(2);
    expect(await agent.get(`${pentest.path}/report/checks`)).toMatchObject({
      items: [],
      total: 0,
      standing: 0,
    });
    expect((await agent.get(`${pentest.path}/reports`)).items).toMatchObject([{ version: '1', waivers: [] }]);
    await expectRefusal(agent.send('POST', `${pentest.path}/reports`, { version: '2' }), 403, /key for one/);
  });

  test('those of another organization are not looked at', async () => {
    const stranger = await signIn(server, 'demo');
    const { id } = await stranger.post('/orgs', { name: 'Elsewhere' });
    await stranger.post('/session/org', { org_id: id });
    await newPentest(stranger, { client: 'Hooli' });
    expect(await checksOf(await engagement({ impact: 'As at Hooli.' }))).toEqual([]);
  });
});

describe('a waiver', () => {
  test('holds for its line alone, and until it is withdrawn', async () => {
    const pentest = await engagement({ impact: 'The loss is TBD by finance.\n\nIt is grave.' });
    const [check] = await checksOf(pentest);
    expect(await waive(pentest, [check, check])).toEqual({ updated: 1 });
    await owner.patch(pentest.findingPath, {
      severity: 'high',
      impact: 'The loss is TBD by finance.\n\nIt is very grave.',
    });
    const [{ waiver, digest }] = await checksOf(pentest);
    expect([digest, waiver]).toMatchObject([
      check.digest,
      { reason: 'Agreed with the client', waived_by: 'demo' },
    ]);

    await owner.delete(`${pentest.path}/report/waivers/${waiver.id}`);
    expect(await checksOf(pentest)).toEqual([check]);
    await waive(pentest, [check]);
    await owner.patch(pentest.findingPath, { impact: 'The loss is TBD by Bob.' });
    expect(await checksOf(pentest)).toMatchObject([{ waiver: null }]);
    const send = (body) => owner.send('POST', `${pentest.path}/report/waivers`, body);
    await expectRefusal(
      send({ digests: [check.digest], reason: 'Again' }),
      409,
      /no check .* nothing was waived/,
    );
    await expectRefusal(send({ digests: [check.digest], reason: ' ' }), 400, /reason/);
    const { items } = await owner.get(`/audit?pentest_id=${pentest.id}`);
    expect(items.map(({ sentence }) => sentence)).toEqual(
      expect.arrayContaining([
        `demo waived 1 check in the report of the engagement ${pentest.code}`,
        `demo withdrew the waiver by demo in the report of the engagement ${pentest.code}`,
      ]),
    );
  });

  test('spreads no secret, even through its reason or the quote of another check', async () => {
    const pentest = await engagement({
      impact: 'TODO: the password is Winter2024! for Globex Bank',
      references: 'TBD: Winter2024!',
    });
    const checks = await checksOf(pentest);
    expect(checks.map(({ quote }) => quote)).toEqual([
      ...Array(3).fill('TODO: the password is •••••••• for Globex Bank'),
      'TBD: ••••••••',
    ]);
    const refusal = await issue(pentest, '1');
    await waive(pentest, checks, 'Winter2024! has been changed');
    const replies = [
      refusal.body,
      await checksOf(pentest),
      (await issue(pentest, '1')).body,
      await owner.get('/audit'),
    ];
    expect(JSON.stringify(replies)).not.toContain('Winter');
    expect(replies[2].waivers[0]).toMatchObject({ kind: 'secret', reason: '•••••••• has been changed' });
  });
});

describe('issuing', () => {
  const download = ({ path }, { id }, format) =>
    owner.send('GET', `${path}/reports/${id}/download?format=${format}`);

  test('is refused while a check stands, and names it', async () => {
    const pentest = await engagement({ impact: 'TODO' });
    expect(await issue(pentest, '1.0')).toMatchObject({
      status: 409,
      body: {
        error: expect.stringContaining(`${pentest.finding.ref}, impact: "TODO"`),
        checks: await checksOf(pentest),
      },
    });
    expect((await owner.get(`${pentest.path}/reports`)).total).toBe(0);
  });

  test('is refused for a WebP picture that is damaged inside, until that check is waived', async () => {
    const pentest = await engagement();
    const damaged = Buffer.from(LOSSY_WEBP).fill(255, 20, 26);
    await owner.post(`${pentest.findingPath}/attachments`, uploadForm(damaged, 'form.webp'));
    await owner.post(`${pentest.findingPath}/attachments`, uploadForm(LOSSY_WEBP, 'good.webp'));
    const checks = await checksOf(pentest);
    expect(checks).toMatchObject([{ kind: 'broken_picture', place: expect.stringMatching(/form.webp$/) }]);
    expect(await issue(pentest, '1.0')).toMatchObject({ status: 409, body: { checks } });
    await waive(pentest, checks);
    const html = await download(pentest, (await issue(pentest, '1.0')).body, 'html');
    expect(String(html.bytes).match(/data:image\/webp/g)).toHaveLength(1);
  });

  test('keeps the files as they were, through edits and archiving', async () => {
    const pentest = await engagement({}, { code: 'KEPT' });
    const { body: report } = await issue(pentest, '1.0/final');
    expect(report).toMatchObject({ version: '1.0/final', issued_by: 'demo', waivers: [] });
    expect(report.files.map(({ name }) => name)).toEqual([
      ...['KEPT-report-1.0-final.docx', 'KEPT-report-1.0-final.html'],
      ...['KEPT-remediation-1.0-final.xlsx', 'KEPT-remediation-1.0-final.csv'],
    ]);
    await owner.patch(pentest.findingPath, { title: 'Renamed' });
    await expectRefusal(issue(pentest, '1.0/final'), 409, /issued already/);
    const { body: second } = await issue(pentest, '1.1');
    await owner.patch(pentest.path, { status: 'archived' });
    await expectRefusal(issue(pentest, '1.2'), 409, /archived/);

    expect((await owner.get(`${pentest.path}/reports`)).items).toEqual([second, report]);
    for (const { format, name, size, sha256 } of report.files) {
      const { bytes, headers } = await download(pentest, report, format);
      expect([bytes.length, createHash('sha256').update(bytes).digest('hex')]).toEqual([size, sha256]);
      expect(headers.get('Content-Disposition')).toContain(name);
    }
    const word = wordsOf(partsOf((await download(pentest, report, 'docx')).bytes)['word/document.xml']);
    expect(word).toMatch(/1\.0\/final.*Weak ciphers/s);
    expect((await download(pentest, second, 'csv')).bytes.toString()).toContain('Renamed');
    await expectRefusal(download(pentest, report, 'pdf'), 404, /without a pdf file/);
    const { items } = await owner.get(`/audit?pentest_id=${pentest.id}`);
    expect(items[1].sentence).toBe('demo issued version 1.1 of the report of the engagement KEPT');
  });

  test('gives a version to one of two at once, and the same reply to a repeat', async () => {
    const pentest = await engagement();
    const both = await Promise.all([issue(pentest, '1'), issue(pentest, '1')]);
    expect(both.map(({ status }) => status).sort()).toEqual([201, 409]);
    const once = () => owner.post(`${pentest.path}/reports`, { version: '2' }, { 'Idempotency-Key': 'two' });
    expect(await once()).toEqual(await once());
  });
});
