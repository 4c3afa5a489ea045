import { randomUUID } from 'node:crypto';
import { beforeAll, expect } from 'vitest';
import { keyClient, newPentest, setUpOwner } from '../support/tracker.ts';
import { stix, useExchange } from '../taxii/client.ts';

export const SECRET = 'the analyst knows this';

export function indicator(pattern, properties = {}) {
  return stix('indicator', {
    pattern,
    pattern_type: 'stix',
    valid_from: '2020-01-01T00:00:00Z',
    ...properties,
  });
}

/** Both services, with a tracker owner and a TAXII administrator. */
export function useBothServices(options = {}) {
  const exchange = useExchange(options);
  const rig = { ...exchange, owner: undefined, feed, engagement, unlinkAll };
  beforeAll(async () => {
    rig.owner = await setUpOwner(exchange.server);
  });

  /** A linked collection that holds the objects, with an account of its own. */
  async function feed(objects = []) {
    const { id, path } = await exchange.newCollection();
    const username = randomUUID();
    await exchange.create('accounts', { username, password: SECRET, permissions: { [id]: ['read'] } });
    if (objects.length > 0) expect((await exchange.admin.add(path, objects)).body.failures ?? []).toEqual([]);
    const proof = { collection: id, username, password: SECRET };
    return { id, path, username, proof, link: await rig.owner.post('/org/intel-links', proof) };
  }

  async function engagement(assets = {}) {
    const pentest = await newPentest(rig.owner);
    const ids = {};
    for (const [kind, values] of Object.entries(assets)) {
      for (const value of values)
        ids[value] = (await rig.owner.post(`${pentest.path}/assets`, { kind, value })).id;
    }
    const agent = await keyClient(exchange.server, rig.owner, { pentest_id: pentest.id });
    return { ...pentest, ids, agent, matches: (query = '') => agent.get(`${pentest.path}/intel${query}`) };
  }

  async function unlinkAll() {
    for (const { id } of (await rig.owner.get('/org/intel-links')).items)
      await rig.owner.delete(`/org/intel-links/${id}`);
  }

  return rig;
}
