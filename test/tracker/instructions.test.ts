import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../support/server.ts';
import { expectRefusal, keyClient, newPentest, setUpOwner } from '../support/tracker.ts';
import { newOrg } from './identity/team.ts';

const ORG = '/org/rt-instructions';

const server = useServer();
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

const newRules = async () => `${(await newPentest(owner)).path}/rt-instructions`;

test('the nearest text holds, and resetting uncovers the next', async () => {
  const [rules, sibling] = [await newRules(), await newRules()];
  const standard = await owner.get(rules);
  expect(standard).toEqual({ source: 'default', content: expect.stringContaining('effective_scope') });

  const ours = { source: 'org', content: '# Ours\r\n\n  Kept as typed 🛡\n' };
  const own = { source: 'pentest', content: 'Nights only' };
  expect(await owner.put(ORG, { content: ours.content })).toEqual(ours);
  expect(await owner.put(rules, { content: own.content })).toEqual(own);
  expect([await owner.get(rules), await owner.get(sibling), await owner.get(ORG)]).toEqual([own, ours, ours]);
  expect(await (await newOrg(server, owner, 'Other')).owner.get(ORG)).toEqual(standard);

  await owner.delete(rules);
  expect(await owner.get(rules)).toEqual(ours);
  await owner.put(rules, { content: own.content });
  await owner.delete(ORG);
  expect([await owner.get(rules), await owner.get(sibling)]).toEqual([own, standard]);
  expect(await owner.put(rules, { content: null })).toEqual(standard);
});

test('an agent reads the rules and cannot change them', async () => {
  const { id, path } = await newPentest(owner);
  const agent = await keyClient(server, owner, { pentest_id: id, can_change_scope: true });
  for (const rules of [ORG, `${path}/rt-instructions`]) {
    expect(await agent.get(rules)).toEqual(await owner.get(rules));
    await expectRefusal(agent.send('PUT', rules, { content: 'Anything goes' }), 403, /one engagement/);
    await expectRefusal(agent.send('DELETE', rules), 403, /one engagement/);
  }
});

test.each([
  ['absent', undefined, /content is required/],
  ['blank', ' \n', /blank/],
  ['with a NUL', 'a\0', /NUL/],
  ['too long', 'x'.repeat(100_001), /at most 100000/],
])('content that is %s is refused', (_kind, content, cause) =>
  expectRefusal(owner.send('PUT', ORG, { content }), 400, cause),
);
