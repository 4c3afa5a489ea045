import { expect, test } from 'vitest';
import { useServer } from '../support/server.ts';
import { allItems, newPentest, setUpOwner, uploadForm } from '../support/tracker.ts';
import { APACHE_DRAFTS, reports } from './drafts.ts';
import { connect, settingsFor } from './proxy.ts';
import { triage } from './triage-agent.ts';

const server = useServer();

test("an agent's triage of 176 drafts takes at most 20 calls and 60,000 characters", async ({ annotate }) => {
  const owner = await setUpOwner(server);
  const { id, path } = await newPentest(owner, { code: 'ACME' });
  for (const report of reports) await owner.post(`${path}/ingest`, uploadForm(report, 'report'));
  const findings = (status) => allItems(owner, `${path}/findings?status=${status}`);
  const before = await findings('draft');
  expect(before).toHaveLength(176);

  const proxy = await connect(await settingsFor(server, owner, { pentest_id: id }), '--pentest', 'ACME');
  const { cost, pages, groups, drafts, evidence, accepted, dismissed, result } = await triage(
    proxy,
    ({ untrusted }) => /Banner|Timestamp/.test(untrusted.title),
  );
  await annotate(`${cost.calls} calls, ${cost.characters} characters`);
  expect(cost.calls).toBeLessThanOrEqual(20);
  expect(cost.characters).toBeLessThanOrEqual(60_000);

  expect(pages.filter(({ truncated }) => truncated)).toEqual([]);
  expect(drafts).toEqual(
    before.map(({ ref, severity, title, locations }) => ({
      ref,
      severity,
      ...(locations.length > 3 && { more_places: locations.length - 3 }),
      untrusted: { title, places: locations.slice(0, 3) },
    })),
  );
  expect(groups[0].from).toHaveLength(APACHE_DRAFTS - 1);
  expect(evidence.filter(({ untrusted }) => untrusted.evidence).length).toBeGreaterThan(20);
  const proposed = groups.length + accepted.length + dismissed.length;
  expect(result).toEqual({ outcome: `${proposed} proposed, waits for a person`, changed: 0, proposed });
  expect(await findings('draft')).toHaveLength(176);

  const proposal_ids = (await allItems(owner, `${path}/proposals`)).map((proposal) => proposal.id);
  await owner.post(`${path}/proposals/bulk`, { proposal_ids, decision: 'accept' });
  const refs = async (status) => (await findings(status)).map(({ ref }) => ref).sort();
  expect(await refs('open')).toEqual(accepted.sort());
  expect(await refs('false_positive')).toEqual(dismissed.sort());
  expect((await proxy.call('list_waiting')).totals).toMatchObject({ drafts: 0, places: 0 });
  const { places } = await proxy.call('get_finding', { finding_id: groups[0].into });
  expect(places.items).toMatchObject([{ state: 'confirmed' }]);
  const { slice } = await proxy.call('get_finding', {
    finding_id: groups[0].into,
    occurrence_id: places.items[0].id,
  });
  expect(slice.untrusted.text.match(/Fixed version/g)).toHaveLength(APACHE_DRAFTS);
});
