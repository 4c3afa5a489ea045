import { execSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { startServer, useServer } from '../support/server.ts';

// With a domain, set-up needs the token.
const server = useServer({ ownProcess: true, settings: { domain: 'parapet.example' } });

test('the printed set-up request works once a password is chosen, and is then printed no more', async () => {
  const token = /setup_token: (\w+)/.exec(server.output())?.[1];
  expect(server.output()).toMatch(/\nIt uses .*\n\nNext, open the panel at /);
  await server.restart();
  expect(server.program.output()).toContain(`setup_token: ${token}`);

  const [command] = /curl .*bootstrap.*/.exec(server.program.output()) ?? [''];
  const statusOf = (line: string) => execSync(`${line} -s -o /dev/null -w '%{http_code}'`).toString();
  expect(statusOf(command)).toBe('400');
  expect(statusOf(command.replace('CHOOSE', 'a long password'))).toBe('201');

  await server.restart();
  const { stdout, stderr } = await server.kill('SIGTERM');
  expect(stdout).toMatch(
    /^Parapet is listening on (http:\/\/127.0.0.1:[1-9]\d+)\nIt uses .*\nSign in to the panel at \1\/\n$/,
  );
  const aboutSharing = server.databaseUrl
    ? [/ WARN auth.secret is not set/, / INFO files are kept on this machine/]
    : [];
  const logged = [...aboutSharing, /^\S+ INFO stopping signal="SIGTERM"$/];
  expect(stderr.trimEnd().split('\n')).toEqual(logged.map((line) => expect.stringMatching(line)));
  expect(server.output().includes('TAXII password')).toBe(!server.databaseUrl);
});

test.each([
  ['taxii', '/management/health', '/api/v1/health', 'panel'],
  ['tracker', '/api/v1/health', '/management/health', 'TAXII'],
])('--only %s serves and announces that service alone', async (only, served, absent, unannounced) => {
  const alone = await startServer({ args: ['--only', only] });
  const statuses = await Promise.all(
    [served, absent].map(async (path) => (await fetch(alone.url + path)).status),
  );
  await alone.stop();
  expect(statuses).toEqual([200, 404]);
  expect(alone.output()).not.toContain(unannounced);
});
