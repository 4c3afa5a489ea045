import { groupByCve } from './by-cve.ts';
import { groupByFlaw } from './by-flaw.ts';
import { groupByProduct } from './by-product.ts';
import { type Candidate, type Group, type GroupMember, memberOf } from './candidate.ts';

export interface Suggestion {
  reason: 'product' | 'cve' | 'flaw';
  label: string;
  ids: number[];
}

/** Each takes only what those before it left. Products come first, because one upgrade fixes them all. */
const methods: [Suggestion['reason'], (members: GroupMember[]) => Group[]][] = [
  ['product', groupByProduct],
  ['cve', groupByCve],
  ['flaw', groupByFlaw],
];

/**
 * Findings that could be one write-up, the largest groups first. Ids keep the order of the input, and none
 * is in two groups. A wrong group costs more than a missed one, so every method skips uncertain matches.
 */
export function suggestGroups(findings: Candidate[]): Suggestion[] {
  const left = new Set(findings.map(memberOf));
  const found: (Suggestion & { rank: number })[] = [];
  for (const [reason, method] of methods) {
    for (const { label, members } of method([...left])) {
      members.sort((a, b) => a.rank - b.rank);
      for (const member of members) left.delete(member);
      found.push({ reason, label, ids: members.map(({ id }) => id), rank: members[0]?.rank ?? 0 });
    }
  }
  return found
    .sort((a, b) => b.ids.length - a.ids.length || a.rank - b.rank)
    .map(({ reason, label, ids }) => ({ reason, label, ids }));
}
