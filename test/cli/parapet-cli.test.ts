import { spawn } from 'node:child_process';
import { copyFileSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { buildFolder, projectRoot } from '../support/paths.ts';
import { runProgram, runtime } from '../support/program.ts';
import { scratchFolder, useServer } from '../support/server.ts';
import { newPentest, PASSWORD, setUpOwner } from '../support/tracker.ts';

const server = useServer({ ownProcess: true });
const folder = scratchFolder();
const config = scratchFolder();
const loginFile = join(config, 'parapet/cli.json');
const launcher = { node: [process.execPath], bun: ['bun'], deno: ['deno', 'run', '-A'] }[runtime];
let owner: Awaited<ReturnType<typeof setUpOwner>>;
let key: string;

/** Runs the lone copy. Arguments are a list, or words with spaces between. */
function cli(args, { stdin = '', env = {} } = {}) {
  const [command, ...rest] = [...launcher, 'parapet-cli.js', ...(args.split?.(' ') ?? args)];
  const { PATH, HOME } = process.env;
  const child = spawn(command, rest, {
    cwd: folder,
    env: { PATH, HOME, DENO_NO_UPDATE_CHECK: '1', XDG_CONFIG_HOME: config, ...env },
  });
  child.stdin.on('error', () => {}).end(stdin);
  const text = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'])
    child[stream].setEncoding('utf8').on('data', (chunk) => (text[stream] += chunk));
  return new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (code) => resolve({ code, ...text }));
  });
}

async function ok(args, options?) {
  const { code, stdout, stderr } = await cli(args, options);
  expect(code, stderr).toBe(0);
  return stdout;
}

const json = async (args) => JSON.parse(await ok(`${args} --json`));
const lines = (text) => text.split('\n').slice(0, -1);
const linesOf = (file) => lines(readFileSync(join(folder, file), 'utf8'));

async function expectFailure(args, code, cause, options?) {
  const outcome = await cli(args, options);
  expect(outcome).toEqual({ code, stdout: '', stderr: expect.stringMatching(cause) });
  expect(lines(outcome.stderr)).toHaveLength(1);
}

beforeAll(async () => {
  copyFileSync(join(buildFolder, 'parapet-cli.js'), join(folder, 'parapet-cli.js'));
  owner = await setUpOwner(server);
  ({ key } = await owner.post('/api-keys', { name: 'laptop' }));
});

test('is one small file, and its page names every command', async () => {
  expect(statSync(join(folder, 'parapet-cli.js')).size).toBeLessThan(1_000_000);
  const help = await ok('--help');
  expect(help).toMatch(/Examples:.*Exit codes:/s);
  const names = /Commands:\n(.*?)\n\n/s.exec(help)[1].match(/(?<=^ {2})(?!taxii)[a-z]+( [a-z]+)?/gm);
  const page = readFileSync(join(projectRoot, 'docs/reference/command-line.md'), 'utf8');
  expect(names).toContain('scope export');
  expect(names.filter((name) => !page.includes(`\`${name}`))).toEqual([]);
});

test('saves a key only once it works, for its owner alone', async () => {
  await expectFailure(`pentest list --url ${server.url}`, 4, /No API key.*login/);
  await expectFailure(`login --url ${server.url}`, 4, /key/i, { stdin: 'parapet_wrong\n' });
  expect(existsSync(loginFile)).toBe(false);
  expect(await ok(`login --url ${server.url}/`, { stdin: `\ufeff${key}\r\n` })).toMatch(/as olive/);
  expect(statSync(loginFile).mode & 0o777).toBe(0o600);
});

test('never sends the saved key to another address', async () => {
  const sent = [];
  const other = createServer((request, response) => {
    sent.push(request.headers.authorization);
    response.writeHead(404).end();
  });
  await new Promise((resolve) => other.listen(0, '127.0.0.1', resolve));
  const env = { SVC_URL: `http://127.0.0.1:${other.address().port}` };
  await expectFailure('pentest list', 5, /did not answer as a Parapet/, { env });
  await expectFailure('pentest use 1', 1, /saved login is for/, { env });
  other.close();
  expect(sent).toEqual([undefined]);
});

test('creates and chooses an engagement', async () => {
  await ok(['pentest', 'create', 'Acme external', '--code', 'ACME', '--client', '007']);
  await expectFailure('asset list', 2, /--pentest/);
  await ok('pentest use ACME');
  await expectFailure('asset list --pentest=', 2, /--pentest is empty/);
  await expectFailure('asset list', 1, /code "acme"/, { env: { SVC_PENTEST: 'acme' } });
  await ok('pentest edit --status active --excluded-ports 9100,5060');
  expect(await ok('pentest list')).toMatch(/^\d+\tACME\tactive\tAcme external\t007\n$/);
});

test('marks scope from a list as people save it, all or nothing', async () => {
  const list = '\ufeff# From the client\r\n192.0.2.0/28\r\n\r\n"WWW.Example.com",\r\n*.example.org # all\r\n';
  writeFileSync(join(folder, 'scope.txt'), Buffer.from(list, 'utf16le'));
  await expectFailure('scope add scope.txt', 2, /--file/);
  await expectFailure('scope add -', 1, /standard input, line 3: /, { stdin: 'a.example\n\n10.0.0.0/33\n' });
  await ok([
    'scope',
    'add',
    '-f',
    'scope.txt',
    '198.51.100.10 - 20',
    '2001:db8::1-3',
    'https://a.example.net',
  ]);
  await ok('scope exclude -', { stdin: '192.0.2.1\n192.0.2.2\n192.0.2.8/30\nmail.example.org\n2001:db8::2' });
  await expectFailure('scope remove 192.0.2.1 192.0.2.22', 1, /"192.0.2.22" has no marking/);
  const passed = await cli('scope remove 192.0.2.2 192.0.2.8-11');
  expect(passed.stdout).toMatch(/Marked 0 values/);
  expect(passed.stderr).toMatch(/Passed over: 192.0.2.8\/30 is out.*\nPassed over: 192.0.2.2 is out/);
  await ok('scope remove 192.0.2.2');
  await ok('scope remove 192.0.2.8-11');
  expect((await json('scope list')).map(({ value, scope }) => `${value} ${scope}`).sort()).toEqual([
    '*.example.org in_scope',
    '192.0.2.0/28 in_scope',
    '192.0.2.1 out_of_scope',
    '198.51.100.10-198.51.100.20 in_scope',
    '2001:db8::1-2001:db8::3 in_scope',
    '2001:db8::2 out_of_scope',
    expect.stringMatching(/^https:\/\/a.example.net\/? in_scope/),
    'mail.example.org out_of_scope',
    'www.example.com in_scope',
  ]);
});

test('takes a one-word name as an argument, and no prose', async () => {
  const before = await ok('scope list');
  const prose = { stdin: '198.51.100.0/24\n198.51.100.3 and 198.51.100.4 are out of scope.' };
  await expectFailure('scope add -', 1, /standard input, line 2: .* is prose/, prose);
  await expectFailure(
    'scope add 198.51.100.0/24 except 198.51.100.3',
    1,
    /"except" reads as part of a sentence/,
  );
  await expectFailure('scope add 192.0.2.5:8443', 1, /names one port/);
  await expectFailure('scope exclude -', 1, /line 3: "IP." is no value/, { stdin: 'a.example\n\nIP.\n::1' });
  expect(await ok('scope add dc01 -', { stdin: '# Hosts\n192.0.2.0/28' })).toMatch(
    /2 values in_scope: 1 new/,
  );
  await ok('scope remove -', { stdin: 'dc01' });
  expect(await ok('scope list')).toBe(before);
  await ok('asset add dc02 --kind domain');
  await expectFailure('asset delete dc01 dc03 --yes', 1, /no asset "dc03"/);
  expect(await ok('asset delete dc01 dc02 --yes')).toMatch(
    /^Deleted asset \d+, dc01\nDeleted asset \d+, dc02/,
  );
});

test('exports what the server decided, in spellings that nmap reads', async () => {
  await ok('asset add dev.example.org');
  expect(await ok('scope export')).toMatch(
    /-iL targets.txt --excludefile exclusions.txt --exclude-ports \d+,\d+/,
  );
  const names = ['dev.example.org', 'www.example.com'];
  const span = ['198.51.100.10/31', '198.51.100.12/30', '198.51.100.16/30', '198.51.100.20'];
  const rest = ['192.0.2.0', '192.0.2.2/31', '192.0.2.4/30', '192.0.2.8/29'];
  expect(linesOf('targets.txt')).toEqual([...rest, ...span, ...names]);
  expect(linesOf('exclusions.txt')).toEqual(['192.0.2.1']);
  await ok('scope export --ipv6');
  expect(linesOf('targets.txt')).toEqual(['2001:db8::1', '2001:db8::3', ...names]);
  expect(linesOf('exclusions.txt')).toEqual(['2001:db8::2']);
});

test('reads one column of a table, says what it skipped, and answers for any value', async () => {
  await newPentest(owner, { code: 'TABLE' });
  writeFileSync(
    join(folder, 'table.csv'),
    'In,Out,Note\r\n203.0.113.77/24,203.0.113-113.10-20,Office\r\n,https://203.0.113.5/,\r\n',
  );
  await expectFailure(
    'scope add -p TABLE -f table.csv',
    1,
    /more than one column: 1 \("In"\), 2 \("Out"\).*--column/,
  );
  const { stderr } = await cli('scope add -p TABLE -f table.csv --column 1');
  expect(stderr).toContain('Skipped table.csv, line 2: "Office"');
  expect(stderr).toContain('has host bits set');
  await expectFailure(
    'scope add -p TABLE -f table.csv --column out',
    1,
    /line 1: "Out" may mean out of scope/,
  );
  await ok('scope exclude -p TABLE -f table.csv --column out');
  expect((await cli('scope add -p TABLE 203.0.113.12/30')).stderr).toContain(
    'is out_of_scope through another',
  );
  expect(await ok('scope list -p TABLE')).toContain(
    '203.0.113.12/30\trange\tin_scope\tout_of_scope\toverruled',
  );
  expect(await ok('scope check -p TABLE 203.0.113.5')).toMatch(
    /^Allowed: .* as 203.0.113.0\/24 is\nKeep away from these ports: 443/,
  );
  await expectFailure(
    'scope check -p TABLE 203.0.113.15',
    1,
    /Not allowed: .* as 203.0.113.10-203.0.113.20 is/,
  );
  await ok('pentest edit TABLE --ends-on 2020-01-01');
  const exported = (await cli('scope export -p TABLE')).stderr;
  expect(exported).toContain('nmap --exclude-ports 443 203.0.113.5\n');
  expect(exported).toContain('The server would not scan it now: The engagement ended on 2020-01-01');
  expect(linesOf('exclusions.txt')).toContain('203.0.113.5');
});

test('goes from a report to checks and a finding', async () => {
  const report = `<nmaprun scanner="nmap"><host><status state="up"/><address addr="192.0.2.5" addrtype="ipv4"/>
    <ports><port protocol="tcp" portid="23"><state state="open"/><service name="telnet"/></port></ports>
    </host></nmaprun>`;
  await ok('import -', { stdin: report });
  expect(await ok('port list --state open')).toBe('192.0.2.5\t23\ttcp\topen\ttelnet\t\n');
  await expectFailure('check set 192.0.2.5 IP-03 IP-99 --status passed', 1, /no check "IP-99"/);
  await ok('check set 192.0.2.5 ip-01 IP-02 --status failed');
  expect(await ok('check coverage')).toMatch(/^\d+\t192.0.2.5\t2\t15\t2\n$/);
  expect(lines(await ok('check list 192.0.2.5 --status todo'))).toHaveLength(13);
  await ok('finding create --title Cleartext --severity high --asset 192.0.2.5');
  expect(await ok('search cleartext')).toMatch(/\tfinding\t/);
  expect(await ok('pentest view')).toMatch(/Findings: +1 \(0 critical, 1 high/);
});

test('fetches every page, and keeps to the chosen engagement', async () => {
  const other = await newPentest(owner, { code: 'BIG' });
  const values = Array.from({ length: 501 }, (_, at) => `host${at}.example.net`);
  const { items } = await owner.post(`${other.path}/assets/scope/bulk`, { values, scope: 'in_scope' });
  await expectFailure(`asset delete ${items[0].id} --yes`, 1, /This engagement has no asset/);
  await expectFailure(['asset', 'delete', '', '--yes'], 2, /empty/);
  await ok('asset delete dev.example.org --yes');
  expect(await ok('search host500')).toBe('');
  expect(lines(await ok('asset list -p BIG'))).toHaveLength(501);
  expect(await json('api GET /pentests/{pentest_id}/assets --paginate -p BIG')).toHaveLength(501);
});

test('stored text cannot drive the terminal', async () => {
  const text = 'odd\x1b[2J\x07\x9b\u202e\rtext';
  await ok(['asset', 'edit', '192.0.2.5', '--notes', text]);
  await ok(['pentest', 'edit', '--client', text]);
  const commands = [
    'asset view 192.0.2.5',
    'pentest list',
    'pentest view --json',
    'search odd',
    'api GET /pentests',
  ];
  for (const shown of await Promise.all(commands.map((command) => ok(command)))) {
    expect(shown).toContain('\\u001b[2J');
    expect(shown).not.toMatch(/[^\P{Cc}\t\n]|\u202e/u);
  }
});

test('reaches the rest of the API and the exchange', async () => {
  const phase = await json('api post pentests/{pentest_id}/phases -f name=2030 -F position=8');
  expect(phase).toMatchObject({ name: '2030', position: 8 });
  const path = `/api/v1/pentests/{pentest_id}/phases/${phase.id}`;
  expect(await ok(`api PATCH ${path} --input -`, { stdin: '{"status": "done"}' })).toContain('"done"');
  expect(await ok(`api DELETE ${path}`)).toBe('');
  await expectFailure(`api GET ${server.url}/api/v1/me`, 2, /Give a path/);
  const storage = server.databaseUrl
    ? ['--database-url', server.databaseUrl]
    : ['--data-dir', server.dataDir];
  const account = ['account', 'add', '--username', 'ops', '--password', PASSWORD, '--admin'];
  await runProgram([...storage, ...account], { program: 'taxii-cli' });
  const env = { SVC_PASSWORD: PASSWORD };
  expect(await ok('taxii account list --username ops', { env })).toMatch(/\tops\tyes/);
});

test('forgets the login', async () => {
  await ok('logout');
  expect(existsSync(loginFile)).toBe(false);
  const env = { SVC_URL: server.url, SVC_API_KEY: key };
  expect(lines(await ok('pentest list', { env }))).toHaveLength(3);
});
