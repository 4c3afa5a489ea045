import { addTo, citesBug, type Group, type Member } from './candidate.ts';
import { placeOf } from './place.ts';
import { type ProductName, productName } from './product-name.ts';
import { titleWords } from './title-words.ts';

/** A finding meets only so many groups, and so many of each one's findings, to keep the cost linear. */
const MAX_COMPARED = 4;

interface Cited {
  member: Member;
  product: ProductName | undefined;
  words: string[];
  places?: Set<string>;
}

interface CveGroup {
  cve: string;
  cited: Cited[];
  /** Those that a newcomer must match: the first few, and the first to name a product. */
  judges: Cited[];
}

function sharedCount<Item>(items: Iterable<Item>, others: Set<Item>): number {
  let count = 0;
  for (const item of items) if (others.has(item)) count++;
  return count;
}

function sharePlace(judge: Cited, { member }: Cited): boolean {
  judge.places ??= new Set(judge.member.locations.map(placeOf));
  return member.locations.some((location) => judge.places?.has(placeOf(location)));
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
  // A list of many that holds the other's one is about something more, unless the titles agree.
  return shared * 2 > Math.max(...sizes) || (alike && shared === Math.min(...sizes));
}

function groupsNear({ cves }: Member, byCve: Map<string, CveGroup[]>): CveGroup[] {
  const near: CveGroup[] = [];
  for (const cve of cves) {
    for (const group of byCve.get(cve)?.slice(0, MAX_COMPARED) ?? [])
      if (!near.includes(group)) near.push(group);
    if (near.length >= MAX_COMPARED) break;
  }
  return near;
}

/** Findings about the same CVEs. All of a group cite the one in its label, so no chain forms. */
export function groupByCve(members: Member[]): Group[] {
  const groups: CveGroup[] = [];
  const byCve = new Map<string, CveGroup[]>();
  for (const member of members) {
    if (member.cves.size === 0) continue;
    const it: Cited = { member, product: productName(member.title), words: titleWords(member.title) };
    const group = groupsNear(member, byCve).find(
      ({ cve, judges }) =>
        (!cve || member.cves.has(cve)) &&
        judges.every((judge) => sameCves(judge, it) && sameSubject(judge, it)),
    );
    if (group) {
      group.cve ||= [...member.cves].find((cve) => group.cited[0]?.member.cves.has(cve)) ?? '';
      group.cited.push(it);
      const firstNamed = it.product && !group.judges.some(({ product }) => product);
      if (firstNamed || group.judges.length < MAX_COMPARED) group.judges.push(it);
    } else {
      const started = { cve: '', cited: [it], judges: [it] };
      groups.push(started);
      for (const cve of member.cves) addTo(byCve, cve, started);
    }
  }
  return groups
    .filter(({ cited }) => cited.length > 1)
    .map(({ cve, cited }) => ({ label: cve, members: cited.map(({ member }) => member) }));
}
