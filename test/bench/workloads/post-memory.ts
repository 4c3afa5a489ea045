import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { sharedData } from '../../support/public-data.ts';
import { assertPagesHold, fetchPages, postAll } from '../exchange.ts';
import { indicators, inEnvelopes, OBJECT_BYTES } from '../indicators.ts';
import { memoryGrowth } from '../memory.ts';
import type { Workload } from '../workload.ts';

const ATTACK_BYTES = 33_353_062;

function findAttack() {
  try {
    return sharedData('stix/stix2/attack-enterprise-18.1-stix20.json.gz');
  } catch {
    return undefined;
  }
}

function standIn() {
  const count = Math.round(ATTACK_BYTES / OBJECT_BYTES);
  return inEnvelopes(indicators(count), count)[0];
}

const attack = findAttack();

export const postMemory: Workload = {
  name: 'post-memory',
  description: `Peak memory growth, posting ${attack ? 'ATT&CK Enterprise' : 'a generated bundle the size of ATT&CK'} (33 MB)`,
  unit: 'times the body',
  async prepare(exchange) {
    const body = attack ? gunzipSync(readFileSync(attack)) : standIn();
    const { objects } = JSON.parse(body.toString());
    const { server } = exchange;
    return async () => {
      const path = await exchange.newCollection();
      const growth = await memoryGrowth(server, () => postAll(exchange, path, [body], objects.length));
      assertPagesHold(await fetchPages(exchange, path), objects);
      return growth / body.length;
    };
  },
};
