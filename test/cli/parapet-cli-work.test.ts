import { createHash, randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { unzipSync } from 'fflate';
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { scratchFolder } from '../support/paths.ts';
import { FOUND, useScanServer } from '../tracker/scans/scan-server.ts';
import { refusal, runCli } from './parapet-cli.ts';

const fixture = useScanServer();
let key: string;
let folder: string;
let engagement: Awaited<ReturnType<typeof fixture.engagement>>;

beforeAll(async () => {
  ({ key } = await fixture.owner.post('/api-keys', { name: 'laptop' }));
});

beforeEach(async () => {
  folder = scratchFolder();
  engagement = await fixture.engagement();
});

const save = (name, content) => writeFileSync(join(folder, name), content);
const saved = (name) => readFileSync(join(folder, name));

function cli(line, { stdin = '', pentest = engagement.id } = {}) {
  return runCli(line, { url: fixture.server.url, key, pentest, folder, stdin });
}

async function succeed(line, options?) {
  const outcome = await cli(line, options);
  expect(outcome.code, outcome.stderr).toBe(0);
  return outcome.stdout;
}

const json = async (line, options?) => JSON.parse(await succeed(`${line} --json`, options));

test('a finding goes from creation to evidence, export and deletion', async () => {
  save('notes.md', Buffer.from('\ufeffFirst\r\nSecond \x1b[2J', 'utf16le'));
  const { id, ref, ...created } = await json(
    'finding create -t XSS --severity High --cwe 79 --assignee olive --description-file notes.md --impact-file -',
    { stdin: 'Sessions\n\n' },
  );
  expect(created).toMatchObject({ cwe: 'CWE-79', description: 'First\nSecond \x1b[2J', impact: 'Sessions' });
  expect(await cli(`finding edit ${ref} --impact-file -`)).toMatchObject(refusal(1, /Nothing in standard/));
  expect(await json(`finding edit ${ref} --status fixed --assignee=`)).toMatchObject({
    status: 'fixed',
    assignee: null,
    impact: 'Sessions',
  });
  save('alért.png', 'picture');
  expect(await json(`finding attach ${id} alért.png --caption Proof`)).toMatchObject([
    { name: 'alért.png', content_type: 'image/png', size: 7, caption: 'Proof' },
  ]);
  expect(await succeed(`finding view ${ref}`)).toMatch(/ {2}First\n {2}Second \\u001b\[2J\n.*alért.png/s);

  await fixture.owner.post(`${engagement.path}/findings`, { title: 'Banner' });
  expect(await succeed('finding list --severity high,low')).toBe(`${id}\t${ref}\thigh\tfixed\t\tXSS\n`);
  await succeed('finding export');
  expect(saved('findings.xlsx').toString('latin1', 0, 2)).toBe('PK');
  expect(await cli(`finding delete ${ref}`)).toMatchObject(refusal(2, /--yes/));
  await succeed(`finding delete ${ref} --yes`);
  expect(await json('finding list')).toMatchObject([{ title: 'Banner' }]);
});

test('single locations are added and removed, and several findings are deleted at once', async () => {
  save('proof.txt', 'proof');
  const { id, ref } = await json('finding create -t TLS --location a --location b --attach proof.txt');
  expect((await fixture.owner.get(`/findings/${id}/attachments`)).items).toMatchObject([
    { name: 'proof.txt' },
  ]);
  const edit = `finding edit ${ref} --add-location c --add-location b --remove-location a`;
  expect((await json(edit)).locations).toEqual(['b', 'c']);
  expect(await cli(edit)).toMatchObject(refusal(1, /has no location "a"/));
  expect(await cli(`${edit} --location d`)).toMatchObject(refusal(2, /replaces the whole list/));

  const other = await fixture.owner.post(`${engagement.path}/findings`, { title: 'Banner' });
  await succeed(`finding delete ${ref} ${other.ref} --yes`);
  expect((await fixture.owner.get(`${engagement.path}/findings`)).total).toBe(0);
});

test('reports are imported from a pipe and from files, and a bad one stops no other', async () => {
  expect(await cli('import -', { stdin: FOUND })).toMatchObject({
    code: 0,
    stdout: 'standard input: nmap, 1 host; created 1 asset, 1 port; updated nothing\n',
  });
  save('junk.txt', 'not a report');
  save('scan.xml.gz', gzipSync(FOUND.replace('portid="22"', 'portid="80"')));
  expect(await cli('import scan.xml.gz missing.xml')).toMatchObject(refusal(1, /Cannot read missing.xml/));
  expect(await engagement.ports()).toEqual(['192.0.2.1:22']);
  expect(await cli('import junk.txt scan.xml.gz')).toMatchObject(refusal(3, /junk.txt: .*not recognised/));
  expect(await engagement.ports()).toEqual(['192.0.2.1:22', '192.0.2.1:80']);
  expect(await cli('import - --format naabu', { stdin: '192.0.2.2:443\n???\n' })).toMatchObject(
    refusal(0, /standard input: warning: /),
  );
});

test('files come back byte for byte, and replace nothing unasked', async () => {
  const content = gzipSync(randomBytes(300_000));
  save('dump.gz', content);
  await succeed('file upload dump.gz --dir loot');
  expect(await cli('file upload dump.gz --dir loot')).toMatchObject(refusal(1, /add --force/));
  expect(await succeed('file list loot')).toMatch(`loot/dump.gz\tfile\t${content.length}\t`);
  expect((await cli('file download loot/dump.gz -o -')).bytes.equals(content)).toBe(true);

  save('dump.gz', 'mine');
  expect(await cli('file download loot/dump.gz')).toMatchObject(refusal(1, /dump.gz exists/));
  expect(String(saved('dump.gz'))).toBe('mine');
  await succeed('file download loot/dump.gz --force');
  expect(saved('dump.gz').equals(content)).toBe(true);

  await succeed('file upload - --name dump.gz', { stdin: 'other' });
  expect(await cli('file move dump.gz loot/')).toMatchObject(refusal(1, /add --force/));
  expect(await succeed('file move dump.gz loot/other.txt')).toMatch('Moved dump.gz to loot/other.txt');
  expect(await cli('file download loot')).toMatchObject(refusal(1, /add --zip/));
  await succeed('file download loot --zip');
  expect(Object.keys(unzipSync(saved('loot.zip')))).toEqual(['loot/dump.gz', 'loot/other.txt']);

  await succeed('file delete loot --yes');
  expect(await cli('file download loot/dump.gz -o copy')).toMatchObject(refusal(1, /not found/i));
  expect(existsSync(join(folder, 'copy'))).toBe(false);
});

test('an upload over the limit gets the reason', async () => {
  save('large.bin', Buffer.alloc(27 * 1024 * 1024));
  expect(await cli('file upload large.bin')).toMatchObject(refusal(1, /max_upload_bytes/));
});

test('a scan is followed to its end, and its outcome is the exit code', async () => {
  fixture.tool.behave({ output: FOUND });
  expect(await succeed('scan tools')).toMatch(/^nmap\tyes\t/);
  const scan = await json('scan run nmap 192.0.2.1 --profile quick --ports 22 --timeout 60 --wait');
  expect(scan).toMatchObject({ status: 'completed', profile: 'quick', options: { timeout: 60 } });
  expect(scan.tasks[0].commands[0]).toContain('-p 22 ');
  expect(await succeed(`scan output ${scan.id}`)).toBe(FOUND);
  expect(await succeed('scan coverage --by-range')).toBe('192.0.2.0/24\t256\t1\t1\t0\t0\n');

  fixture.tool.behave({ errors: 'No route', exitCode: 1 });
  expect(await cli('scan run nmap --uncovered --wait')).toMatchObject({
    ...refusal(1, /failed/),
    stdout: expect.stringContaining('No route'),
  });
  expect(await json('scan list --status completed')).toMatchObject([{ id: scan.id }]);
});

test("a scan says what it left out, and keeps an excluded site's port from that address alone", async () => {
  await engagement.mark('https://192.0.2.41/', 'out_of_scope');
  const printed = await succeed('scan run nmap 192.0.2.40/31 --profile quick --ports 22,443 --wait');
  expect(printed).toMatch(/^Left out of 192.0.2.40\/31: .*443.*192.0.2.41/m);
  const aims = fixture.calls().map(({ args }) => `${args.at(-1)} ${args[args.indexOf('-p') + 1]}`);
  expect(aims.sort()).toEqual(['192.0.2.40 22,443', '192.0.2.41 22']);
});

test('a task is skipped and a scan cancelled', async () => {
  await fixture.owner.patch(engagement.path, { scans_paused: true });
  const { id } = await json('scan run nmap 192.0.2.1 192.0.2.3');
  expect(await cli(`scan output ${id}`)).toMatchObject(refusal(2, /has 2 tasks/));
  await succeed(`scan skip ${id} 192.0.2.3`);
  await succeed(`scan cancel ${id}`);
  expect(await cli(`scan view ${id} --wait`)).toMatchObject({
    ...refusal(1, /was cancelled/),
    stdout: expect.stringMatching(/192.0.2.1 +cancelled\n.*192.0.2.3 +skipped/),
  });
});

test('an id of another engagement is refused', async () => {
  await fixture.owner.patch(engagement.path, { scans_paused: true });
  const asset = await fixture.owner.post(`${engagement.path}/assets`, { kind: 'ip', value: '192.0.2.7' });
  const finding = await fixture.owner.post(`${engagement.path}/findings`, { title: 'Kept' });
  const scan = await engagement.launch();
  await succeed('file upload - --name a.txt --asset 192.0.2.7', { stdin: 'kept' });

  const other = { pentest: (await fixture.engagement()).id };
  for (const line of [
    `finding delete ${finding.id} --yes`,
    `file delete a.txt --asset ${asset.id} --yes`,
    `scan cancel ${scan.id}`,
  ])
    expect(await cli(line, other), line).toMatchObject(refusal(1, /not found|no (finding|asset)/i));

  // Two spaces pass an empty argument, as a script's unset variable does.
  expect(await cli('finding delete  --yes')).toMatchObject(refusal(2, /is empty/));

  const none = { pentest: '' };
  expect(await json(`finding view ${finding.id}`, none)).toMatchObject({ title: 'Kept' });
  expect(await succeed(`file download a.txt --asset ${asset.id} -o -`)).toBe('kept');
  await scan.reaches('queued');
});

test("a download's ending chooses its format, or must suit its content", async () => {
  await fixture.owner.post(`${engagement.path}/findings`, { title: 'Größe', status: 'open' });
  await succeed('finding export -o team.CSV');
  expect(saved('team.CSV').toString()).toMatch(/^\uFEFF"Ref","Title",.*"Größe"/s);
  await succeed('remediation');
  expect(unzipSync(saved('remediation.xlsx'))).toHaveProperty(['xl/workbook.xml']);
  expect(await succeed('remediation --format csv -o -')).toMatch(/"Due date".*"Größe"/s);
  expect(await cli('remediation --format ods')).toMatchObject(refusal(2, /xlsx or csv/));
  expect(await cli('remediation --format xlsx -o x.csv')).toMatchObject(
    refusal(
      1,
      /x\.csv was not written: the download is an Excel workbook, and not \.csv; end its name in \.xlsx/,
    ),
  );
  expect(existsSync(join(folder, 'x.csv'))).toBe(false);
});

test('templates are added, picked by name, replaced and deleted', async () => {
  await succeed('report-template download --starter -o start.docx');
  await succeed('report-template add start.docx --name German');
  expect(await cli('report-template use French')).toMatchObject(refusal(1, /no template "French".*"German"/));
  expect(await succeed('report-template use german')).toContain('The report uses German');
  expect(await succeed('report-template upload start.docx --replace German')).toContain(
    'German, of 1 engagement',
  );
  await succeed('report-template edit German --name Deutsch --default yes');
  expect(await succeed('report-template list')).toMatch(/Deutsch\tyes\t\w/);
  await succeed('report-template download Deutsch -o back.docx');
  expect(saved('back.docx')).toEqual(saved('start.docx'));
  expect(await succeed('report-template use --standard')).toContain('uses the standard template');
  expect(await succeed('report-template use --default')).toContain('uses Deutsch, as the default');
  expect(await cli('report-template delete Deutsch --yes')).toMatchObject(refusal(1, /is used by/));
  await succeed('report-template delete Deutsch --yes --force');
  expect(await json('report-template use')).toMatchObject({ name: null, templates: [] });
});

test('a report is checked, waived, issued and fetched again', async () => {
  await fixture.owner.patch(engagement.path, {
    client: 'Acme',
    description: 'A test',
    executive_summary: 'TODO',
  });
  expect(await cli('report checks')).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(
      /^\w{16} {2}Leftover: Executive summary\n.*"TODO".*#\/engagements\/\d+\/report\n$/s,
    ),
  });
  expect(await cli('report issue 1.0')).toMatchObject(refusal(1, /1 check first. Executive summary/));
  const [{ digest }] = JSON.parse((await cli('report checks --json')).stdout);
  expect(await cli('report waive --reason Meant')).toMatchObject(refusal(2, /digests or by --kind/));
  await succeed(`report waive ${digest} --reason Meant`);
  await succeed(`report withdraw ${digest}`);
  expect(await succeed('report waive --kind leftover --reason Meant')).toContain('Waived 1 check');
  expect(await succeed('report checks')).toMatch(/Waived by \w+: Meant/);

  const { files } = await json('report issue 1.0 --no-pdf');
  await succeed('report download 1.0 -o sent.html');
  const sha256 = createHash('sha256').update(saved('sent.html')).digest('hex');
  expect(files).toContainEqual(expect.objectContaining({ format: 'html', sha256 }));
  expect(await succeed('report versions')).toContain(`html\t${sha256}`);
  expect(await cli('report download 2.0')).toMatchObject(refusal(1, /No version "2.0"/));
  expect(await succeed('report --help')).toMatch(/report issue.*--output/s);
});

test('report writes either format, with the summary, and says what it lacks', async () => {
  await succeed('finding create --title Unsure --status draft');
  expect((await cli('report')).stderr).toMatch(/checks stand.*(names no client|no executive summary)/s);
  expect(saved('report.docx').subarray(0, 2).toString()).toBe('PK');
  await succeed('pentest edit --summary-file -', { stdin: '\uFEFFThe risk is **low**.\r\n' });
  await succeed('report -o Acme.HTML');
  expect(saved('Acme.HTML').toString()).toContain('<p>The risk is <strong>low</strong>.</p>');
  expect(await cli('report -o acme.doc')).toMatchObject(refusal(2, /docx, pdf or html/));
  expect(await cli('report')).toMatchObject(refusal(1, /--force/));
});
