import { expect, test } from 'vitest';
import { useServer } from '../support/server.ts';

const server = useServer({
  embedded: true,
  env: { SVC_LOG: 'debug' },
  seedSql: `
    create table "Needs ""quotes" as select generate_series(1, 20000) as n;
    delete from "Needs ""quotes" where n > 10;
    select pg_stat_force_next_flush()`,
});

function post(count: number, description: () => string) {
  const created = '2024-01-01T00:00:00.000Z';
  const objects = Array.from({ length: count }, () => ({
    type: 'campaign',
    spec_version: '2.1',
    id: `campaign--${crypto.randomUUID()}`,
    created,
    modified: created,
    name: 'A campaign',
    description: description(),
  }));
  const password = /TAXII password: (\w+)/.exec(server.output())?.[1];
  const type = 'application/taxii+json;version=2.1';
  return fetch(`${server.url}/taxii2/default/collections/intel/objects/`, {
    method: 'POST',
    headers: { Authorization: `Basic ${btoa(`admin:${password}`)}`, Accept: type, 'Content-Type': type },
    body: JSON.stringify({ objects }),
  });
}

test('dead rows are vacuumed', async () => {
  await expect.poll(server.output).toContain(`vacuumed table=${JSON.stringify('"Needs ""quotes"')}`);
});

test('statistics and a checkpoint follow a bulk write', async () => {
  // Random, so that it cannot be compressed.
  const noise = () => Buffer.from(crypto.getRandomValues(new Uint8Array(30_000))).toString('base64');
  expect((await post(1800, noise)).status).toBe(202);
  await expect.poll(server.output).toMatch(/(analyzed|vacuumed) table="opentaxii_stixobject"/);
  await expect.poll(server.output).toContain('checkpointed');
  expect(server.output()).not.toContain('ERROR');
  expect(await server.sql("select reltuples from pg_class where relname = 'opentaxii_stixobject'")).toEqual([
    { reltuples: 1800 },
  ]);
});
