import { existsSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { scratchFolder, startServer, useServer } from '../../support/server.ts';
import { isRunning, standInTool } from '../../support/stand-in.ts';
import { expectRefusal, newColleague, newPentest, setUpOwner } from '../../support/tracker.ts';

const soffice = standInTool();
const temporary = scratchFolder();
const server = useServer({
  ownProcess: true,
  env: { TMPDIR: temporary, SVC_TAXII_PDF_SOFFICE: soffice.path },
  settings: { pdf: { timeout_secs: 3600 } },
});
let owner: Awaited<ReturnType<typeof setUpOwner>>;
let path: string;
let key: string;
let colleague: typeof owner;

beforeAll(async () => {
  owner = await setUpOwner(server);
  path = `${(await newPentest(owner)).path}/report.pdf`;
  key = (await owner.post('/api-keys', { name: 'PDF' })).key;
  colleague = await newColleague(owner);
});

const folders = () => readdirSync(temporary).filter((name) => name.startsWith('parapet-pdf-'));

/** Asks for a PDF, and gives the means to leave without it. */
function ask(headers: object = { Authorization: `Bearer ${key}` }) {
  const leaving = new AbortController();
  fetch(`${server.url}/api/v1${path}`, { headers, signal: leaving.signal }).catch(() => {});
  return () => leaving.abort();
}

async function started(before, count) {
  await expect.poll(() => soffice.calls().length).toBe(before + count);
  return soffice.calls().slice(before);
}

async function expectEnded(calls) {
  await expect
    .poll(() => calls.flatMap(({ pid, childPid }) => [pid, childPid]).filter(isRunning))
    .toEqual([]);
  await expect.poll(folders).toEqual([]);
}

test('the PDF is a download, unless the program failed while writing it', async () => {
  soffice.behave({ output: '%PDF-1.7' });
  const { bytes, headers } = await owner.send('GET', path);
  expect([bytes.toString(), headers.get('Content-Type')]).toEqual(['%PDF-1.7', 'application/pdf']);
  expect(headers.get('Content-Disposition')).toContain('ACME-report.pdf');
  soffice.behave({ output: '%PDF-1.', exitCode: 1 });
  await expectRefusal(owner.send('GET', path), 422, /exit code 1/);
});

test('a failure is passed on, and the program gets a profile of its own and none of our settings', async () => {
  soffice.behave({ errors: 'Error: source file could not be loaded\n' });
  await expectRefusal(owner.send('GET', path), 422, /could not be loaded.*libreoffice-writer/);
  soffice.behave({ exitCode: 81 });
  await expectRefusal(owner.send('GET', path), 422, /wrote no PDF \(exit code 81\)/);
  const [{ args, files, environment }] = soffice.calls();
  expect(environment.HOME.startsWith(temporary)).toBe(true);
  expect(args).toContain(`-env:UserInstallation=file://${environment.HOME}/profile`);
  expect(Object.keys(files).sort()).toEqual(['profile/user/registrymodifications.xcu', 'report.docx']);
  expect(Object.keys(environment).join()).not.toContain('SVC_TAXII');
  expect(folders()).toEqual([]);
});

test('two run at once without holding up other reports, and each stops when its caller leaves', async () => {
  soffice.behave({ hang: true, stubborn: true });
  const before = soffice.calls().length;
  const leave = [ask(), ask(colleague.headers)];
  const running = await started(before, 2);
  const leaveThird = ask();
  expect((await owner.send('GET', path.replace('.pdf', '.docx'))).status).toBe(200);
  expect(folders().map((name) => statSync(join(temporary, name)).mode & 0o777)).toEqual([0o700, 0o700]);

  for (const each of leave) each();
  const all = await started(before, 3);
  await expect.poll(() => running.some(({ pid }) => isRunning(pid))).toBe(false);
  leaveThird();
  await expectEnded(all);
});

test('a killed server leaves no process or file, and its next start removes what a power cut left', async () => {
  soffice.behave({ hang: true });
  const before = soffice.calls().length;
  ask();
  const calls = await started(before, 1);
  const [left] = folders();
  await server.kill();
  await expectEnded(calls);

  const inUse = join(temporary, `parapet-scan-${process.pid}-abcdef`);
  for (const folder of [join(temporary, left, 'profile'), inUse]) mkdirSync(folder, { recursive: true });
  await server.restart();
  expect(folders()).toEqual([]);
  expect(existsSync(inUse)).toBe(true);
});

test('a conversion is stopped at its deadline', async ({ onTestFinished }) => {
  soffice.behave({ hang: true });
  const hasty = await startServer({
    env: { TMPDIR: temporary },
    settings: { pdf: { soffice: soffice.path, timeout_secs: 1 } },
  });
  onTestFinished(hasty.stop);
  const client = await setUpOwner(hasty);
  const pdf = `${(await newPentest(client)).path}/report.pdf`;
  await expectRefusal(client.send('GET', pdf), 422, /took over 1 s .*pdf\.timeout_secs/);
  await expectEnded(soffice.calls().slice(-1));
});
