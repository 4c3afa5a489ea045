import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { scratchFolder, useServer } from '../../support/server.ts';
import { signIn } from '../../support/tracker.ts';

const server = useServer();

test('the walk through an engagement works as written', async () => {
  const page = readFileSync(new URL('../../../docs/reference/tracker-api.md', import.meta.url), 'utf8');
  const script = [...page.matchAll(/```sh\n(.*?)```/gs)].map(([, block]) => block).join('');
  const cwd = scratchFolder();
  await promisify(execFile)('bash', ['-e', '-c', script.replace('http://127.0.0.1:9000', server.url)], {
    cwd,
  });

  const me = await signIn(server, 'me', 'change this one');
  expect((await me.get('/pentests/1/assets')).items).toMatchObject([
    { value: '192.0.2.1', effective_scope: 'out_of_scope' },
    { value: '192.0.2.10', effective_scope: 'in_scope' },
    { value: 'https://shop.example.com/', effective_scope: 'in_scope' },
  ]);
  expect(await me.get('/findings/1')).toMatchObject({ ref: 'ACME-001', cvss_score: 6.5, severity: 'medium' });
  expect((await me.get('/findings/1/attachments')).items).toMatchObject([{ name: 'response.txt', size: 16 }]);
  expect((await me.get('/findings/2/occurrences')).items).toMatchObject([
    { finding_status: 'open', state: 'confirmed', evidence: expect.stringContaining('[core]') },
  ]);
  expect(await me.get('/pentests/1/coverage')).toMatchObject({ total: 97, done: 1 });
  expect(readFileSync(join(cwd, 'findings.xlsx'), 'latin1')).toMatch(/^PK/);
});
