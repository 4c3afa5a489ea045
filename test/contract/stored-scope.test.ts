import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { useServer } from '../support/server.ts';
import { signIn } from '../support/tracker.ts';

const fixture = (name) => readFileSync(new URL(`fixtures/data/0.1.0/${name}`, import.meta.url), 'utf8');

// Markings as 0.1.0 stored and decided them.
const server = useServer({
  seedSql: `${fixture('dump.sql')};
    insert into public.tracker_assets (pentest_id, kind, value, host, address, scope, effective_scope) values
      (1, 'domain', '198.18.0-1.10-20', '198.18.0-1.10-20', null, 'out_of_scope', 'out_of_scope'),
      (1, 'domain', '198.18.0.x', '198.18.0.x', null, 'out_of_scope', 'out_of_scope'),
      (1, 'ip', '198.18.1.15', '198.18.1.15', '198.18.1.15', 'in_scope', 'in_scope'),
      (1, 'url', 'https://old.example.net/admin/*', 'old.example.net', null, 'out_of_scope', 'out_of_scope'),
      (1, 'url', 'https://old.example.net/admin/users', 'old.example.net', null, 'in_scope', 'in_scope'),
      (1, 'url', 'https://old.example.net/shop', 'old.example.net', null, 'in_scope', 'in_scope')`,
});

test('stored exclusions exclude what they spell and what is below them', async () => {
  const owner = await signIn(server, JSON.parse(fixture('answers.json')).questions.username);
  const asset = async (value) => (await owner.get(`/pentests/1/assets?value=${value}`)).items[0];
  const { items } = await owner.get('/pentests/1/ip-ranges?q=198.18.&scope=out_of_scope');
  expect(items.map(({ cidr }) => cidr)).toEqual(['198.18.0.10-198.18.0.20', '198.18.1.10-198.18.1.20']);
  expect((await asset('198.18.1.15')).effective_scope).toBe('out_of_scope');
  expect((await asset('https://old.example.net/admin/users')).effective_scope).toBe('out_of_scope');
  expect((await asset('https://old.example.net/shop')).effective_scope).toBe('in_scope');

  const { id } = await owner.post('/pentests/1/assets/scope', { value: '198.18.0.x', scope: 'undecided' });
  await owner.delete(`/assets/${id}`);
  expect((await owner.get('/pentests/1/scope/targets')).exclusions).toContain('198.18.1.12/30');
});
