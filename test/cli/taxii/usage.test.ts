import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, test } from 'vitest';
import { taxiiCommands } from '../../../cli/taxii/commands.ts';
import { readCommandLine } from '../../../cli/terminal/arguments.ts';
import { align } from '../../../cli/terminal/table.ts';
import { escapeJsonForTerminal } from '../../../cli/terminal/text.ts';
import { version } from '../../../package.json';
import { taxiiCli } from './taxii-cli.ts';

const read = (...args: string[]) =>
  readCommandLine(args, {
    name: '',
    summary: '',
    commands: taxiiCommands,
    options: { '--username <name>': '', '--json': '' },
  });

async function listen(answer: RequestListener) {
  const server = createServer(answer);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, close: () => once(server.close(), 'close') };
}

test('there is help for the program, a group and a command', async () => {
  const [top, group, command, shown] = await Promise.all(
    [['--help'], ['help', 'account'], ['content', 'delete', '-h'], ['-V']].map((args) => taxiiCli(args)),
  );
  for (const { name } of taxiiCommands) expect(top.stdout).toContain(`  ${name} `);
  expect(group.stdout).toMatch(/account passwd +Change/);
  expect(group.stdout).not.toContain('api-root list');
  expect(command.stdout).toMatch(/-m, --with-messages[\s\S]+Examples:\n {2}taxii-cli content delete -c feed/);
  expect(shown).toEqual({ code: 0, stdout: `taxii-cli ${version}\n`, stderr: '' });
});

test('every example parses', () => {
  for (const { name, examples } of taxiiCommands) {
    for (const example of examples) {
      const args = `${name} ${example.replace(/ <.*/, '')}`.match(/"[^"]*"|\S+/g) ?? [];
      expect(read(...args).words.join(' ')).toBe(name);
    }
  }
});

test.each(['007', '1e3', '0x10', '', ' ', 'true', 'false', '-5', 'a=b', '-'])(
  '%j arrives as typed',
  (text) => {
    expect(read('account', 'add', '--password', text).input.text('password')).toBe(text);
    expect(read('account', 'add', `--password=${text}`, '--admin').input.text('password')).toBe(text);
    expect(read('sync', '--dry-run', '--', text).input.operands).toEqual([text]);
  },
);

test("a flag leaves the next word alone, and a command's option wins after its name", () => {
  expect(read('sync', '--dry-run', 'a.yml').input.operands).toEqual(['a.yml']);
  const { globals, input } = read('--username', 'me', 'account', '--json', 'delete', '--username', 'you');
  expect([globals.text('username'), input.text('username'), globals.flag('json')]).toEqual([
    'me',
    'you',
    true,
  ]);
});

test('an option may be repeated, in either spelling and before the command', () => {
  const { input } = read('-c', '1e3', 'content', 'delete', '--collection', '', '-c', '-1', '-c=a=1');
  expect(input.all('collection')).toEqual(['1e3', '', '-1', 'a=1']);
  for (const word of ['0x10', 'true', 'false', '']) {
    const { globals, input } = read('sync', '--json', word);
    expect([globals.flag('json'), input.operands]).toEqual([true, [word]]);
  }
  expect(read('push', '--', '--json', '--').input.operands).toEqual(['--json', '--']);
});

test.each([
  ['sync --constructor a', 'Unknown option "--constructor"'],
  ['sync --no-overwrite a', 'Unknown option "--no-overwrite"'],
  ['sync --overwrite.x a', 'Unknown option "--overwrite.x"'],
  ['sync --dryRun a', 'Unknown option "--dryRun"'],
  ['push -1 a', 'Unknown option "-1"'],
  ['--usrname me account list', 'Unknown option "--usrname"; did you mean --username?'],
  ['account ad --admin', 'Unknown command "ad"; did you mean add?'],
  ['sync --dry-run=false a', '--dry-run takes no value'],
  ['account add --password --admin', '--password needs a value'],
  ['account add --password -secret', '--password needs a value'],
  ['pull -c a -c', '--collection needs a value'],
])('%s is not read', (line, message) => {
  expect(() => read(...line.split(' '))).toThrow(message);
});

test('times may be short, and are UTC unless they say otherwise', () => {
  const begin = (text: string) => read('content', 'delete', '--begin', text).input.instant('begin');
  expect(begin('2024-01-31')).toBe('2024-01-31T00:00:00.000000Z');
  expect(begin('2024-01-31T12:30+02:00')).toBe('2024-01-31T10:30:00.000000Z');
  expect(() => begin('2023-02-29')).toThrow('--begin must be');
});

test.each([
  ['acount list', 'Unknown command "acount"; did you mean account?'],
  ['api-root', 'Name a command: list, add, edit, delete'],
  ['api-root add', '--title is required'],
  ['sync a.yml --dryrun', 'Unknown option "--dryrun"; did you mean --dry-run?'],
  ['content delete -c a', 'Give --begin, --end or --older-than'],
  ['object prune -c a --older-than 5m', '--older-than must be an age'],
  ['account list --username admin', 'Signing in needs --url'],
])('%s is wrong usage', async (line, message) => {
  const { code, stdout, stderr } = await taxiiCli(line.split(' '));
  expect([code, stdout]).toEqual([2, '']);
  expect(stderr).toContain(`taxii-cli: ${message}`);
  expect(stderr).toMatch(/^.*\n$/);
});

test('an option that resembles none gets no suggestion', async () => {
  expect((await taxiiCli(['account', 'list', '--colour'])).stderr).toMatch(
    /^taxii-cli: Unknown option "--colour"(?!; did)/,
  );
});

test('another kind of server, and none at all, are told apart', async () => {
  const { url, close } = await listen((_request, response) => response.end('<h1>It works</h1>'));
  const stranger = await taxiiCli(['--url', url, 'account', 'list']);
  await close();
  const nobody = await taxiiCli(['--url', url, 'account', 'list']);
  expect([stranger.code, nobody.code]).toEqual([5, 5]);
  expect(stranger.stderr).toContain('did not answer as a Parapet server does');
  expect(nobody.stderr).toContain(`Cannot reach ${url}: `);
});

test('stored text cannot drive the terminal or break a line', async () => {
  const api_roots = [{ id: '1', title: 'a\x1b[2J\tb\n\u009b\u202e', default: true }];
  const { url, close } = await listen((_request, response) => response.end(JSON.stringify({ api_roots })));
  const [plain, json] = await Promise.all(
    [[], ['--json']].map((more) => taxiiCli(['--url', url, 'api-root', 'list', ...more])),
  );
  await close();
  expect(plain.stdout).toBe('1\ta\\u001b[2J\\tb\\n\\u009b\\u202e\tyes\t\t/taxii2/default/\n');
  expect(json.stdout).toMatch(/^[ -~\n]+$/);
  expect(JSON.parse(json.stdout)).toEqual(api_roots);
  expect(escapeJsonForTerminal('{\n\t"a": "\u009b"}')).toBe('{\n\t"a": "\\u009b"}');
});

test('columns line up around wide characters', () => {
  expect(
    align([
      ['日本', 'a'],
      ['x', 'b'],
    ]),
  ).toEqual(['日本  a', 'x     b']);
});
