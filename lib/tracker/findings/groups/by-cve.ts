import { addTo } from '../../../core/grouping.ts';
import { citesBug, type Group, type GroupMember, placeOf } from './candidate.ts';
import { type ProductName, productName } from './product-name.ts';
import { titleWords } from './title-words.ts';

/** A finding is compared with this many groups, and this many findings of each, to keep the cost linear. */
const MAX_COMPARED = 4;

interface Cited {
  member: GroupMember;
  product: ProductName | undefined;
  words: string[];
  places?: Set<string>;
}

interface CveGroup {
  cve: string;
  cited: Cited[];
  /** The findings that a new member must match: the first few, and the first to name a product. */
  samples: Cited[];
}

function sharedCount<Item>(items: Iterable<Item>, others: Set<Item>): number {
  let count = 0;
  for (const item of items) if (others.has(item)) count++;
  return count;
}

function sharePlace(sample: Cited, { member }: Cited): boolean {
  sample.places ??= new Set(sample.member.locations.map(placeOf));
  return member.locations.some((location) => sample.places?.has(placeOf(location)));
}

/** A library's CVE is cited for every product that ships it. */
function sameSubject(a: Cited, b: Cited): boolean {
  if (!a.product || !b.product) return true;
  const outdated = a.product.outdated && b.product.outdated;
  if (outdated) return a.product.words.join(' ') === b.product.words.join(' ');
  if (a.product.words[0] === b.product.words[0]) return true;
  // Two names from one tool are two products. From two tools at one place, they are two wordings.
  return a.member.source !== b.member.source && sharePlace(a, b);
}

function sameCves(a: Cited, b: Cited): boolean {
  const sizes = [a.member.cves.size, b.member.cves.size];
  const shared = sharedCount(a.member.cves, b.member.cves);
  const twoTools = a.member.source !== b.member.source;
  const alike =
    twoTools && sharedCount(a.words, new Set(b.words)) * 2 > Math.max(a.words.length, b.words.length);
  if (!citesBug(a.member) || !citesBug(b.member)) return alike && sharePlace(a, b);
  // A long list of CVEs that merely includes the other's is a different finding, unless the titles agree.
  return shared * 2 > Math.max(...sizes) || (alike && shared === Math.min(...sizes));
}

function groupsNear({ cves }: GroupMember, byCve: Map<string, CveGroup[]>): CveGroup[] {
  const near: CveGroup[] = [];
  for (const cve of cves) {
    for (const group of byCve.get(cve)?.slice(0, MAX_COMPARED) ?? [])
      if (!near.includes(group)) near.push(group);
    if (near.length >= MAX_COMPARED) break;
  }
  return near;
}

/**
 * Findings about the same CVEs. Every member cites the CVE in the label, so unrelated findings are not linked
 * through a third.
 */
export function groupByCve(members: GroupMember[]): Group[] {
  const groups: CveGroup[] = [];
  const byCve = new Map<string, CveGroup[]>();
  for (const member of members) {
    if (member.cves.size === 0) continue;
    const it: Cited = { member, product: productName(member.title), words: titleWords(member.title) };
    const group = groupsNear(member, byCve).find(
      ({ cve, samples }) =>
        (!cve || member.cves.has(cve)) &&
        samples.every((sample) => sameCves(sample, it) && sameSubject(sample, it)),
    );
    if (group) {
      group.cve ||= [...member.cves].find((cve) => group.cited[0]?.member.cves.has(cve)) ?? '';
      group.cited.push(it);
      const firstNamed = it.product && !group.samples.some(({ product }) => product);
      if (firstNamed || group.samples.length < MAX_COMPARED) group.samples.push(it);
    } else {
      const started = { cve: '', cited: [it], samples: [it] };
      groups.push(started);
      for (const cve of member.cves) addTo(byCve, cve, started);
    }
  }
  return groups
    .filter(({ cited }) => cited.length > 1)
    .map(({ cve, cited }) => ({ label: cve, members: cited.map(({ member }) => member) }));
}
