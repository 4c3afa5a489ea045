import { createHash } from 'node:crypto';
import { unzipSync } from 'fflate';
import { PngDecoder } from 'image-in-browser/lib/src/formats/png-decoder.js';
import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { setUpOwner, uploadForm } from '../../support/tracker.ts';
import { newWork, scanOf } from '../../support/triage.ts';
import * as webp from '../../support/webp.ts';
import { paragraphOf, partsOf, wordsOf, zipOf } from './word-files.ts';

const server = useServer();
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

const MASK = '••••••••';
const download = async ({ path }, format) => (await owner.send('GET', `${path}/report.${format}`)).bytes;
const addFinding = ({ path }, fields = {}) =>
  owner.post(`${path}/findings`, { title: 'Weak cipher', ...fields });
const attach = ({ id }, content, name, fields = {}) =>
  owner.post(`/findings/${id}/attachments`, uploadForm(content, name, fields));
const matches = (text, pattern) => [...text.matchAll(pattern)].map(([, group]) => group);

async function reportsOf(work) {
  const html = String(await download(work, 'html'));
  const xml = partsOf(await download(work, 'docx'))['word/document.xml'];
  return { html, xml, texts: [wordsOf(html.slice(html.indexOf('<body>'))), wordsOf(xml)] };
}

async function imported(...results) {
  const work = await newWork(owner);
  await work.ingest(scanOf(1, ...results));
  const [finding] = await work.findings();
  await work.edit(finding, { status: 'open' });
  return { work, finding, places: await work.places(finding) };
}

async function withTemplate(work, body, change = (parts) => parts) {
  const parts = partsOf((await owner.send('GET', '/org/report-template/starter')).bytes);
  parts['word/document.xml'] = parts['word/document.xml'].replace(
    /<w:body>.*<\/w:body>/s,
    `<w:body>${body}</w:body>`,
  );
  await owner.put('/org/report-template', uploadForm(zipOf(change(parts)), 'own.docx'));
  const { xml } = await reportsOf(work);
  await owner.delete('/org/report-template');
  return xml;
}

test('all of many hosts are in a linked appendix, and the first three have evidence', async () => {
  const hosts = Array.from({ length: 120 }, (_, at) => `192.0.2.${at + 1}`);
  const { work } = await imported(...hosts.map((host) => ({ host })));
  const { html, xml, texts } = await reportsOf(work);
  const listed = (text) => new Set(matches(text, /(192\.0\.2\.\d+):443\/tcp/g));
  for (const text of texts) {
    const appendix = text.lastIndexOf('Appendix: locations');
    expect([...listed(text.slice(appendix))]).toEqual(hosts);
    expect(listed(text.slice(0, appendix)).size).toBe(10);
    expect(text).toContain('the first 10 of 120 locations');
    expect(text.match(/seen on/g)).toHaveLength(3);
    expect(text).toContain('the evidence of 117 more locations');
  }
  for (const [links, anchors] of [
    [matches(html, /href="#(\w+)"/g), matches(html, / id="(\w+)"/g)],
    [matches(xml, /w:anchor="(\w+)"/g), matches(xml, /w:bookmarkStart [^>]*w:name="(\w+)"/g)],
  ]) {
    expect(links.join()).toMatch(/_Finding\d+,.*_Locations\d+/);
    expect(anchors).toEqual(expect.arrayContaining(links));
    expect(new Set(anchors).size).toBe(anchors.length);
  }
  expect(listed(await withTemplate(work, paragraphOf('{{findings}}'))).size).toBe(120);
});

test('evidence is masked and cut, until a person chooses otherwise', async () => {
  const output = (n) => `Cookie: sid=c00kie${n}value\n${'a line of filler\n'.repeat(100)}the end ${n}`;
  const { work, places } = await imported(
    ...[1, 2, 3, 4, 5, 6].map((n) => ({ host: `192.0.2.${n}`, output: output(n) })),
  );
  for (const text of (await reportsOf(work)).texts) {
    expect(text.split(`Cookie: sid=${MASK}`)).toHaveLength(4);
    expect(text).not.toMatch(/c00kie|the end/);
  }
  await work.decide(places[0], { print_evidence: 'none' });
  await work.decide(places[5], { print_evidence: 'whole' });
  for (const text of (await reportsOf(work)).texts) {
    expect(text.match(/c00kie\d|the end \d/g)).toEqual(['the end 6']);
    expect(text.match(/Cookie: /g)).toHaveLength(4);
    expect(text).toContain('the evidence of 1 more location.');
  }
});

test('places with the same evidence share it, and it uses up one excerpt', async () => {
  const outputs = [...Array(12).fill('old banner'), 'second', 'third'];
  const { work } = await imported(...outputs.map((output, at) => ({ host: `192.0.2.${at + 1}`, output })));
  expect(await work.report()).toMatch(
    /Output: old banner The same was seen at 192.0.2.2:443\/tcp, .* and 3 more\. .* second .* third /,
  );
});

test("secrets in a description, a location, steps and a retest's note are masked", async () => {
  const original = await newWork(owner, { description: 'Use the VPN.\n\nVPN password: hunter2-vpn' });
  await addFinding(original, {
    affected_asset: 'https://example.com/?api_key=hunter2-asset',
    locations: ['https://example.com/a?token=hunter2-url', 'https://bob:hunter2-user@example.com/'],
    reproduction: 'Sign in with password=letmein\n\n\x1b[1mAuthorization\x1b[0m: Basic hunter2-header',
  });
  const work = await original.retest();
  const [place] = await work.places((await work.findings())[0]);
  await work.decide(place, { retest_result: 'not_fixed', note: 'Still answers to password=hunter2-note' });
  for (const text of (await reportsOf(work)).texts) {
    expect(text).not.toContain('hunter2');
    for (const kept of ['VPN password: ', '/a?token=', 'Still answers to password='])
      expect(text).toContain(kept + MASK);
    expect(text).toContain('password=letmein');
  }
});

test('a text file prints as code, masked before it is cut', async () => {
  const work = await newWork(owner);
  const finding = await addFinding(work);
  const { id } = await attach(
    finding,
    'GET /<b> HTTP/1.1\r\nCookie: sid=hunter2-cookie\r\n```',
    'request.http',
    { caption: 'The request' },
  );
  await work.edit(finding, { reproduction: `Send this:\n\n![](attachment:${id})\n\nThen wait.` });
  await attach(finding, Buffer.from('\uFEFFGrüße', 'utf16le'), 'console');
  await attach(
    finding,
    `echo hunter2-late\n${'line\n'.repeat(400)}password=hunter2-late\n${'x'.repeat(2e6)}`,
    'long.log',
  );
  await attach(finding, '%PDF-1.4\n1 0 obj', 'paper.pdf');
  const { html, texts } = await reportsOf(work);
  expect(html).toContain(`<code>GET /&lt;b&gt; HTTP/1.1\nCookie: sid=${MASK}\n\`\`\`</code>`);
  for (const text of texts) {
    expect(text).toMatch(/Send this:\s*request.http: The request\s*GET .*Then wait.*console\s*Grüße/s);
    expect(text).not.toContain('hunter2');
    expect(text).toMatch(/echo •+\s*(line\s*){299}This is only the start of long.log/);
    expect(text).toContain('paper.pdf is not shown here');
  }
});

test('WebP prints in HTML, and in Word as a PNG with the same pixels', async () => {
  const work = await newWork(owner);
  const finding = await addFinding(work);
  const huge = Buffer.from(webp.TRANSPARENT_WEBP);
  // The file's header still says 32 by 16.
  huge.writeUInt32LE(0x3fff3fff, huge.indexOf('VP8 ') + 14);
  const files = {
    lossy: webp.LOSSY_WEBP,
    transparent: webp.TRANSPARENT_WEBP,
    animated: webp.ANIMATED_WEBP,
    lossless: webp.LOSSLESS_WEBP,
    cut: webp.LOSSY_WEBP.subarray(0, -9),
    huge,
  };
  for (const [name, bytes] of Object.entries(files)) await attach(finding, bytes, `${name}.webp`);
  const { html, texts } = await reportsOf(work);
  expect(html.match(/width="32" height="(16|20)" src="data:image\/webp/g)).toHaveLength(4);
  for (const text of texts)
    expect(text).toMatch(/cut.webp [^.]+ not a readable .*huge.webp [^.]+ larger than 16 megapixels/s);

  const media = Object.entries(unzipSync(await download(work, 'docx'))).filter(([path]) =>
    path.includes('media/'),
  );
  expect(media.map(([path]) => path.split('.')[1])).toEqual(Array(4).fill('png'));
  const [lossy, transparent, animated, lossless] = media.map(([, bytes]) =>
    new PngDecoder().decode({ bytes }).toUint8Array(),
  );
  const roughly = (pixels, x) =>
    [...pixels.subarray(4 * x, 4 * x + 4)].map((value) => Math.round(value / 100));
  for (const pixels of [lossy, animated])
    expect([roughly(pixels, 2), roughly(pixels, 29)]).toEqual([
      [2, 0, 0, 3],
      [0, 0, 2, 3],
    ]);
  expect([roughly(transparent, 2), roughly(transparent, 29)[3]]).toEqual([[2, 0, 0, 3], 0]);
  expect(createHash('md5').update(lossless).digest('hex')).toBe(webp.LOSSLESS_MD5);
});

test('only the custom fields that are meant for the report print', async () => {
  for (const [applies_to, name, type] of [
    ['engagement', 'due', 'date'],
    ['engagement', 'caveats', 'markdown'],
    ['engagement', 'rate', 'text'],
    ['finding', 'epss', 'number'],
    ['finding', 'cause', 'markdown'],
    ['finding', 'unset', 'text'],
  ])
    await owner.post('/org/fields', {
      applies_to,
      name,
      label: name.toUpperCase(),
      type,
      in_report: name !== 'rate',
    });
  const work = await newWork(owner, {
    fields: { due: '2026-03-03', caveats: 'No **load** tests', rate: 'internal' },
  });
  await addFinding(work, { fields: { epss: 0.00043, cause: 'An *old* library' } });
  for (const text of (await reportsOf(work)).texts) {
    expect(text).toMatch(/DUE3 March 2026.*CAVEATS\s*No load tests.*EPSS0.00043\s*CAUSE\s*An old library/s);
    expect(text).not.toMatch(/internal|RATE|UNSET/);
  }
});

test('what only an unprinted field shows stays out with it', async () => {
  await owner.post('/org/fields', { applies_to: 'finding', label: 'Aside', type: 'markdown' });
  const work = await newWork(owner);
  const finding = await addFinding(work);
  const picture = await attach(finding, webp.LOSSLESS_WEBP, 'console.webp', { caption: 'Our console' });
  const text = await attach(finding, 'Our notes', 'notes.txt');
  const shared = await attach(finding, 'Shown twice', 'shared.txt');
  await attach(finding, 'Shown nowhere', 'plain.txt');
  const show = (...files) => files.map(({ id }) => `![](attachment:${id})`).join('\n\n');
  await owner.patch(`/findings/${finding.id}`, {
    impact: show(shared),
    fields: { aside: show(picture, text, shared) },
  });
  const { html, texts } = await reportsOf(work);
  for (const printed of texts) {
    expect(printed).toMatch(/Shown twice.*Shown nowhere/s);
    expect(printed).not.toMatch(/Our console|Our notes|notes\.txt|more (file|attachment)/);
  }
  expect(html).not.toContain('data:image/webp');
  expect(Object.keys(unzipSync(await download(work, 'docx'))).join()).not.toContain('media/');
  const tags = ['{{#findings}}', '{{fields.aside}}', '{{/findings}}'].map((tag) => paragraphOf(tag)).join('');
  expect(wordsOf(await withTemplate(work, tags))).toMatch(/Our console.*Our notes/s);

  const other = await addFinding(work);
  await owner.post(`/findings/${other.id}/merge`, { from: [finding.id] });
  const [merged] = (await reportsOf(work)).texts;
  expect(merged).toMatch(/Shown twice.*Shown nowhere/s);
  expect(merged).not.toMatch(/Our console|Our notes/);
});

test("an unprinted field's attachments do not start to print when its value or the field goes", async () => {
  const field = await owner.post('/org/fields', { applies_to: 'finding', label: 'Note', type: 'markdown' });
  const work = await newWork(owner);
  const finding = await addFinding(work);
  const path = `/findings/${finding.id}`;
  const files = [];
  for (const name of ['deleted', 'moved', 'discarded', 'shared'])
    files.push(await attach(finding, `Text ${name}`, `${name}.txt`));
  const [deleted, moved, discarded, shared] = files.map(({ id }) => `![](attachment:${id})\n\n`);
  await owner.patch(path, { impact: shared, fields: { note: deleted + moved + discarded + shared } });

  const refused = await owner.send('PATCH', path, { fields: { note: null } });
  expect([refused.status, refused.body.error]).toEqual([409, expect.stringContaining('deleted.txt')]);
  await owner.patch(path, {
    remediation: moved,
    fields: { note: discarded + shared },
    attachments: [{ id: files[0].id, delete: true }],
  });
  await owner.delete(`/org/fields/${field.id}?discard_values=true`);
  const [printed] = (await reportsOf(work)).texts;
  expect(printed.match(/Text (deleted|moved|discarded|shared)/g)).toEqual(['Text shared', 'Text moved']);
});

test('in a justified template, only a paragraph with a line break is set flush left', async () => {
  const work = await newWork(owner);
  await addFinding(work, { description: 'Unbroken\n\nBroken\nhere\n\n- Item\n  too' });
  const flushLeft = (xml) =>
    xml
      .split('</w:p>')
      .filter((each) => each.includes('<w:jc w:val="left"/>'))
      .map((each) => wordsOf(each).trim());
  const justify = (parts) => ({
    ...parts,
    'word/styles.xml': parts['word/styles.xml'].replace('<w:widowControl/>', '$&<w:jc w:val="both"/>'),
  });
  expect(flushLeft(await withTemplate(work, paragraphOf('{{findings}}'), justify))).toEqual([
    'Brokenhere',
    'Itemtoo',
  ]);
  expect(flushLeft(await withTemplate(work, paragraphOf('{{findings}}')))).toEqual([]);

  const own = (properties, text) => `<w:p>${properties}<w:r><w:t>${text}</w:t><w:br/></w:r></w:p>`;
  const body = [
    own('', 'Plain'),
    own('<w:pPr><w:jc w:val="center"/></w:pPr>', 'Centred'),
    own('<w:pPr><w:jc w:val="distribute"/></w:pPr>', 'Spread'),
    own('<w:pPr><w:pStyle w:val="Quote"/><w:rPr><w:b/></w:rPr></w:pPr>', 'Quoted'),
  ];
  const xml = await withTemplate(
    work,
    body.map((each) => each.replace('</w:t>', ' {{total_count}}$&')).join(''),
    justify,
  );
  expect(flushLeft(xml)).toEqual(['Plain 1', 'Spread 1', 'Quoted 1']);
  expect(xml).toContain('<w:pStyle w:val="Quote"/><w:jc w:val="left"/><w:rPr>');
});

test('a table that is too wide for its words is parted, and each part names the rows', async () => {
  const work = await newWork(owner);
  const row = (cell) => `| ${Array.from({ length: 14 }, (_, at) => cell(at)).join(' | ')} |`;
  const hash = 'f'.repeat(64);
  const description = [
    row((at) => (at ? `Column${at}` : 'Host')),
    row(() => '-'),
    row((at) => (at === 13 ? hash : `supported${at}`)),
  ];
  await addFinding(work, { description: description.join('\n') });
  const { html, texts } = await reportsOf(work);
  expect(matches(html, /<span class="long">(.*?)</g)).toEqual([hash]);
  for (const text of texts) {
    expect(text.match(/supported0/g)).toHaveLength(2);
    expect(new Set(text.match(/Column\d+/g)).size).toBe(13);
  }
});
