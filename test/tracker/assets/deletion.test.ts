import { beforeAll, expect, test } from 'vitest';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { useServer } from '../../support/server.ts';
import { expectRefusal, newPentest, setUpOwner } from '../../support/tracker.ts';
import { workIn } from '../../support/triage.ts';

const server = useServer();
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

async function engagement() {
  const work = workIn(owner, await newPentest(owner));
  return {
    ...work,
    add: (kind, value, scope?) => owner.post(`${work.path}/assets`, { kind, value, scope }),
    remove: (...assets) =>
      owner.send('POST', `${work.path}/assets/bulk-delete`, { asset_ids: assets.map(({ id }) => id) }),
  };
}

test('several assets go with their ports, and what they covered loses its scope', async () => {
  const { add, remove, ingest, list } = await engagement();
  const hosts = ['192.0.2.1', '192.0.2.2', '192.0.2.3'];
  await ingest(nmapReport(...hosts.map((address) => nmapHost({ address, ports: [nmapPort(22)] }))));
  const [first, second] = await list('assets');
  const wildcard = await add('domain', '*.example.com', 'in_scope');
  await add('domain', 'www.example.com');

  expect((await remove(first, second, wildcard, first)).body.deleted).toBe(3);
  expect(await list('assets')).toMatchObject([
    { value: '192.0.2.3' },
    { value: 'www.example.com', effective_scope: 'undecided' },
  ]);
  expect(await list('ports')).toMatchObject([{ host: '192.0.2.3' }]);
});

test('nothing is deleted if one would lift an exclusion or belongs elsewhere', async () => {
  const { add, remove, list } = await engagement();
  const plain = await add('ip', '192.0.2.1');
  const excluded = await add('domain', '*.example.com', 'out_of_scope');
  const covered = await add('domain', 'db.example.com');
  await owner.post(`/assets/${covered.id}/aliases`, { value: '192.0.2.9' });
  const foreign = await (await engagement()).add('ip', '192.0.2.1');

  await expectRefusal(remove(plain, excluded), 409, /"\*\.example\.com" is out of scope/);
  await expectRefusal(remove(plain, covered), 409, /"db\.example\.com".*its alias "192\.0\.2\.9"/);
  await expectRefusal(remove(plain, foreign), 404, /not found/);
  expect(await list('assets')).toHaveLength(3);
});

test('a value that is taken is refused with the name of its asset', async () => {
  const { add, path } = await engagement();
  const { id } = await add('domain', 'db.example.com');
  await owner.post(`/assets/${id}/aliases`, { value: '192.0.2.9' });
  const again = (kind, value) => owner.send('POST', `${path}/assets`, { kind, value });
  await expectRefusal(
    again('domain', 'DB.example.com'),
    409,
    /^The asset "db\.example\.com" already exists$/,
  );
  await expectRefusal(again('ip', '192.0.2.9'), 409, /alias of "db\.example\.com"$/);
});
