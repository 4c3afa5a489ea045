import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { namedReport } from '../../support/nmap.ts';
import { runProgram, scratchFolder } from '../../support/server.ts';
import { expanded, reachedBy } from '../scans/reached.ts';
import { useScanServer } from '../scans/scan-server.ts';

const scanning = useScanServer();
const ADDRESSES = expanded(['192.0.2.0/28']);
const address = fc.constantFrom(...ADDRESSES);
const name = fc.constantFrom('a.x.invalid', 'b.x.invalid', 'c.y.invalid');
const host = fc.oneof(address, name);

/** A value as someone may type it, and the hosts that it stands for. */
const typedValue = fc.oneof(
  host.map((value) => ({ typed: value, hosts: [value] })),
  name.map((value) => ({ typed: `${value.toUpperCase()}.`, hosts: [value] })),
  fc.constant({ typed: '*.x.invalid', hosts: ['a.x.invalid', 'b.x.invalid'] }),
  fc.tuple(fc.nat(7), fc.nat(3)).map(([half, spelling]) => {
    const [low, high] = [2 * half, 2 * half + 1];
    const spellings = [
      `192.0.2.${high}/31`,
      `192.0.2-2.${low}-${high}`,
      `192.0.2.${low}/255.255.255.254`,
      `192.0.2.${low} - 192.0.2.${high}`,
    ];
    return { typed: spellings[spelling], hosts: [ADDRESSES[low], ADDRESSES[high]] };
  }),
);
const several = fc.array(typedValue, { minLength: 2, maxLength: 5 });

// No step names one value to let it in, so nothing that is excluded may ever come back.
const step = fc.oneof(
  fc.record({ exclude: fc.array(typedValue, { minLength: 1, maxLength: 2 }) }),
  fc.record({ mark: several, scope: fc.constantFrom('in_scope', 'undecided') }),
  fc.record({ list: several }),
  fc.record({ report: address, name, type: fc.constantFrom('user', 'PTR') }),
  fc.record({ alias: address, of: name }),
  fc.record({ remove: host, how: fc.constantFrom('delete', 'demote') }),
  fc.constantFrom({ apply: true }, { undo: true }),
);

async function play(path, steps) {
  const { owner } = scanning;
  const send = async (method, to, body?) => {
    const reply = await owner.send(method, to, body);
    expect([200, 201, 204, 409], reply.body?.error).toContain(reply.status);
    return reply.status < 300 && (reply.body || true);
  };
  const assetOf = async (value) => (await owner.get(`${path}/assets?value=${value}`)).items[0];
  const parent = await owner.post(`${path}/assets`, { kind: 'domain', value: 'parent.invalid' });
  const excluded = new Set<string>();
  /** What the engagement surely knows now, as [name, address]. */
  let ties: string[][] = [];
  const imports = new Set<number>();

  for (const each of steps) {
    const values = (each.exclude ?? each.mark ?? each.list ?? []).map(({ typed }) => typed);
    if (each.exclude && (await send('POST', `${path}/assets/scope/bulk`, { values, scope: 'out_of_scope' })))
      for (const value of each.exclude.flatMap(({ hosts }) => hosts)) excluded.add(value);
    if (each.mark) await send('POST', `${path}/assets/scope/bulk`, { values, scope: each.scope });
    if (each.list)
      await send('POST', `${path}/scope/list`, {
        items: values.map((value) => ({ value, scope: 'in_scope' })),
      });
    if (each.apply)
      await send('POST', `${path}/ip-ranges/apply`, { cidr: '192.0.2.0/28', scope: 'in_scope' });
    if (each.report) {
      imports.add(
        (await send('POST', `${path}/ingest`, namedReport(each.report, each.name, each.type))).import_id,
      );
      ties.push([each.name, each.report]);
    }
    if (each.alias) {
      const { id } =
        (await assetOf(each.of)) ?? (await owner.post(`${path}/assets`, { kind: 'domain', value: each.of }));
      if (await send('POST', `/assets/${id}/aliases`, { value: each.alias }))
        ties.push([each.of, each.alias]);
    }
    const asset = each.remove && (await assetOf(each.remove));
    if (asset && each.how === 'delete') await send('DELETE', `/assets/${asset.id}`);
    if (asset && each.how === 'demote')
      await send('POST', `/assets/${asset.id}/demote`, { parent_asset_id: parent.id });
    const last = each.undo && [...imports].at(-1);
    if (last && imports.delete(last)) await send('DELETE', `${path}/imports/${last}`);
    if (asset || each.undo) ties = [];
    for (const [tied, at] of ties) if (excluded.has(tied)) excluded.add(at);
  }
  const mentioned = JSON.stringify(steps.filter((each) => each.exclude || each.report || each.alias));
  return {
    closed: ADDRESSES.filter((each) => excluded.has(each)),
    untouched: ADDRESSES.filter((each) => !mentioned.includes(`"${each}"`)),
  };
}

test('no excluded address reaches the tool or targets.txt, and no other is lost', {
  timeout: 240_000,
}, async () => {
  const { key } = await scanning.owner.post('/api-keys', { name: 'export' });
  const folder = scratchFolder();
  let closedInAll = 0;
  const property = fc.asyncProperty(
    fc.array(step, { minLength: 8, maxLength: 20, size: 'max' }),
    async (steps) => {
      const { id, path, launch } = await scanning.engagement();
      const { closed, untouched } = await play(path, steps);
      closedInAll += closed.length;

      const before = scanning.calls().length;
      await (await launch({ targets: ['192.0.2.0/27'], options: { ports: '22' } })).reaches('completed');
      const files = [
        '--targets',
        join(folder, 'targets.txt'),
        '--exclusions',
        join(folder, 'exclusions.txt'),
      ];
      const env = { SVC_URL: scanning.server.url, SVC_API_KEY: key };
      const { code, stderr } = await runProgram(['scope', 'export', '-p', `${id}`, ...files], {
        program: 'parapet-cli',
        env,
      });
      expect(code, stderr).toBe(0);

      const scanned = reachedBy(scanning.calls().slice(before)).map((each) => each.address);
      for (const reached of [scanned, expanded(readFileSync(files[1], 'utf8').split('\n'))]) {
        expect(closed.filter((each) => reached.includes(each))).toEqual([]);
        expect(untouched.filter((each) => !reached.includes(each))).toEqual([]);
      }
    },
  );
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 14),
    numRuns: Number(process.env.RUNS ?? 15),
    endOnFailure: true,
  });
  expect(closedInAll).toBeGreaterThan(20);
});
