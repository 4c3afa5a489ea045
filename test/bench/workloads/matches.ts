import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { cheapHash } from '../../taxii/client.ts';
import { indicators } from '../indicators.ts';
import { insertHosts } from '../inventory.ts';
import { counted, SCALE } from '../scale.ts';
import { trackerOf } from '../tracker.ts';
import { timed, type Workload } from '../workload.ts';

const [ASSETS, INDICATORS] = [10_000 * SCALE, 100_000 * SCALE];

const PATTERN = `case
  when n % 4 = 0 then format('[ipv4-addr:value = ''%s'']', host('198.18.0.0'::inet + n))
  when n % 4 = 1 then format('[url:value = ''https://host-%s.example.org/gate.php?id=%s'']', n, n)
  when n % 20 = 2 then format('[ipv4-addr:value ISSUBSET ''10.%s.%s.0/24'']', (n >> 8) & 255, n & 255)
  else format('[domain-name:value = ''host-%s.example.org'']', n) end`;

function insertIndicators(collection: string) {
  const [model] = indicators(1);
  const template = JSON.stringify({ ...model, id: '%s', pattern: '%s' });
  return `
    insert into opentaxii_stixobject (pk, id, collection_id, type, spec_version, date_added, version, serialized_data)
    select uuid, 'indicator--' || uuid, '${collection}', 'indicator', '2.1',
      timestamp '2024-01-01' + n * interval '1 ms', '${model.modified}',
      format('${template}', 'indicator--' || uuid, ${PATTERN})::json
    from generate_series(0, ${INDICATORS - 1}) n, cast(md5(n::text) as uuid) uuid`;
}

export const intel: Workload = {
  name: 'intel',
  description: `Match ${counted(ASSETS)} assets against ${counted(INDICATORS)} indicators`,
  unit: 'ms',
  async prepare(exchange) {
    const collection = (await exchange.newCollection()).split('/')[4];
    await exchange.server.sql(insertIndicators(collection));
    const password = randomUUID();
    await exchange.server.sql(`
      insert into accounts (username, password_hash, is_admin, _permissions)
      values ('analyst', '${cheapHash(password)}', true, '{}')`);
    const call = await trackerOf(exchange.server);
    await call('POST', '/org/intel-links', { collection, username: 'analyst', password });
    const { id } = await call('POST', '/pentests', { name: 'Matched' });
    await insertHosts(exchange.server, id, ASSETS);
    return async () => {
      const { result, seconds } = await timed(() => call('GET', `/pentests/${id}/intel`));
      assert.deepEqual([result.total, result.links[0].searched], [ASSETS / 4, INDICATORS]);
      return seconds * 1000;
    };
  },
};
