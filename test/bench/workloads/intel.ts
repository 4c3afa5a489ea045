import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { cheapHash } from '../../taxii/client.ts';
import { postAll } from '../exchange.ts';
import { indicators, inEnvelopes } from '../indicators.ts';
import { trackerOf } from '../tracker.ts';
import { timed, type Workload } from '../workload.ts';

const [ASSETS, INDICATORS] = [10_000, 100_000];

const address = (n: number) => `198.${18 + (n >> 16)}.${(n >> 8) & 255}.${n & 255}`;

function patternOf(n: number) {
  if (n % 4 === 0) return `[ipv4-addr:value = '${address(n)}']`;
  if (n % 4 === 1) return `[url:value = 'https://host-${n}.example.org/gate.php?id=${n}']`;
  if (n % 20 === 2) return `[ipv4-addr:value ISSUBSET '10.${(n >> 8) & 255}.${n & 255}.0/24']`;
  return `[domain-name:value = 'host-${n}.example.org']`;
}

export const intel: Workload = {
  name: 'intel',
  description: 'Match 10,000 assets against 100,000 indicators',
  unit: 'ms',
  async prepare(exchange) {
    const path = await exchange.newCollection();
    const objects = indicators(INDICATORS).map((object, n) => ({
      ...object,
      pattern: patternOf(n),
      valid_from: '2024-01-01T00:00:00.000Z',
    }));
    await postAll(exchange, path, inEnvelopes(objects), INDICATORS);
    const password = randomUUID();
    await exchange.server.sql(`
      insert into accounts (username, password_hash, is_admin, _permissions)
      values ('analyst', '${cheapHash(password)}', true, '{}')`);
    const call = await trackerOf(exchange.server);
    await call('POST', '/org/intel-links', { collection: path.split('/')[4], username: 'analyst', password });
    const { id } = await call('POST', '/pentests', { name: 'Matched' });
    const ports = [nmapPort(80, 'open')];
    const hosts = Array.from({ length: ASSETS }, (_, n) => nmapHost({ address: address(n), ports }));
    await call('POST', `/pentests/${id}/ingest`, nmapReport(hosts.join('\n')));
    return async () => {
      const { result, seconds } = await timed(() => call('GET', `/pentests/${id}/intel`));
      assert.deepEqual([result.total, result.links[0].searched], [ASSETS / 4, INDICATORS]);
      return seconds * 1000;
    };
  },
};
