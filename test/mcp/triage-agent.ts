const MAX_READ = 20;

/** Triages as the guidance says, with default arguments, and counts every call's arguments and result. */
export async function triage(proxy, isFalse: (draft) => boolean) {
  const cost = { calls: 0, characters: 0 };
  async function call(name, input = {}) {
    const result = await proxy.call(name, input);
    cost.calls++;
    cost.characters += JSON.stringify(input).length + JSON.stringify(result).length;
    return result;
  }

  const pages = [await call('list_waiting')];
  while (pages.at(-1).next_offset)
    pages.push(await call('list_waiting', { offset: pages.at(-1).next_offset }));
  const groups = pages.flatMap((page) => page.groups);
  const drafts = pages.flatMap((page) => page.drafts);

  const merged = new Set(groups.flatMap(({ from }) => from));
  const left = drafts.filter(({ ref }) => !merged.has(ref));
  const refsOf = (rows) => rows.map(({ ref }) => ref);
  const dismissed = refsOf(left.filter(isFalse));
  const accepted = refsOf(left.filter((draft) => !isFalse(draft)));

  const evidence = [];
  for (const wanted of [groups.map(({ into }) => into), dismissed])
    evidence.push(...(await call('list_occurrences', { finding_ids: wanted.slice(0, MAX_READ) })).items);
  await call('get_finding', { finding_id: groups[0].into });

  const result = await call('triage_findings', {
    merges: groups.map(({ into, from, untrusted }) => ({
      into,
      from,
      reason: `One fix: ${untrusted.label}`,
    })),
    findings: [
      { finding_ids: accepted, status: 'open', reason: 'The evidence shows the weakness at each place.' },
      { finding_ids: dismissed, status: 'false_positive', reason: 'The evidence shows nothing of use.' },
    ],
  });
  return { cost, pages, groups, drafts, evidence, accepted, dismissed, result };
}
