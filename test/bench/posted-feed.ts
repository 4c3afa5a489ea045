import { createHash } from 'node:crypto';
import { type Exchange, postAll } from './exchange.ts';
import { indicators, inEnvelopes } from './indicators.ts';

/** Generated at once. */
const CHUNK = 10_000;

export interface PostedFeed {
  exchange: Exchange;
  /** The path of its objects. */
  path: string;
  count: number;
}

const dotted = (address: number) => [24, 16, 8, 0].map((shift) => (address >>> shift) & 255).join('.');

/** In each twenty indicators: a block, four addresses, five URLs, five hashes and five names. All differ. */
export function namedBy(serial: number): { path: string; value: string } {
  if (serial % 20 === 0)
    return { path: 'ipv4-addr:value', value: `${dotted((20 << 24) + (serial / 20) * 256)}/24` };
  if (serial % 4 === 0) return { path: 'ipv4-addr:value', value: dotted((11 << 24) + serial) };
  if (serial % 4 === 1) return { path: 'url:value', value: `https://host-${serial}.example.org/gate.php` };
  if (serial % 4 === 2)
    return {
      path: "file:hashes.'SHA-256'",
      value: createHash('sha256').update(String(serial)).digest('hex'),
    };
  return { path: 'domain-name:value', value: `host-${serial}.example.org` };
}

/** Posts the indicators, so that the server indexes them as it would a feed's. The table gets no statistics. */
export async function postFeed(exchange: Exchange, count: number, naming = namedBy): Promise<PostedFeed> {
  await exchange.server.sql('alter table opentaxii_stixobject set (autovacuum_enabled = false)');
  const path = await exchange.newCollection();
  for (let start = 0; start < count; start += CHUNK) {
    const objects = indicators(Math.min(CHUNK, count - start)).map((indicator, at) => {
      const named = naming(start + at);
      return { ...indicator, pattern: `[${named.path} = '${named.value}']` };
    });
    await postAll(exchange, path, inEnvelopes(objects), objects.length);
  }
  return { exchange, path, count };
}
