import { citesBug, type Group, type GroupMember } from './candidate.ts';
import { titleWords } from './title-words.ts';

/** A title of only these words could be about anything. */
const VAGUE =
  /^(?:information|sensitive|disclosure|missing|security|misconfiguration|insecure|multiple|issue|error|version|service|file|unknown|other)$/;
/** Whole classes of weakness, which tools give to unrelated checks. */
const BROAD_CWE = /^CWE-(?:16|20|200|264|284|693|710|933)$/;
/** A longer title is no common name of a flaw. */
const MAX_NEAR_WORDS = 8;

/** The findings whose titles have the same words. */
interface Flaw {
  words: string[];
  members: GroupMember[];
  sources: Set<string | null>;
  cwes: Set<string>;
}

function flawsOf(members: GroupMember[]): Map<string, Flaw> {
  const flaws = new Map<string, Flaw>();
  for (const member of members) {
    const words = titleWords(member.title);
    if (words.every((word) => VAGUE.test(word))) continue;
    const key = words.join(' ');
    const flaw: Flaw = flaws.get(key) ?? { words, members: [], sources: new Set(), cwes: new Set() };
    flaws.set(key, flaw);
    flaw.members.push(member);
    flaw.sources.add(member.source);
    for (const cwe of member.cwe?.match(/CWE-\d+/g) ?? []) if (!BROAD_CWE.test(cwe)) flaw.cwes.add(cwe);
  }
  return flaws;
}

/** The same flaw under a title that is one word shorter, if they share a CWE. */
function shorterName({ words, members, sources, cwes }: Flaw, flaws: Map<string, Flaw>): Flaw | undefined {
  // In a finding with a CVE, the extra word is probably a product.
  if (words.length < 3 || words.length > MAX_NEAR_WORDS || members.some(citesBug)) return undefined;
  return words
    .filter((word) => word !== 'missing')
    .map((extra) => flaws.get(words.filter((word) => word !== extra).join(' ')))
    .find(
      (other) =>
        other &&
        [...cwes].some((cwe) => other.cwes.has(cwe)) &&
        // A tool that has both titles tells them apart.
        ![...sources].some((source) => other.sources.has(source)),
    );
}

/** One flaw that several tools report, wherever they saw it. */
export function groupByFlaw(members: GroupMember[]): Group[] {
  const flaws = flawsOf(members);
  // Shortest first. A flaw that has joined another is removed, so unrelated flaws are not linked through it.
  for (const [key, flaw] of [...flaws].sort(([, a], [, b]) => a.words.length - b.words.length)) {
    const shorter = shorterName(flaw, flaws);
    if (!shorter) continue;
    shorter.members = shorter.members.concat(flaw.members);
    for (const source of flaw.sources) shorter.sources.add(source);
    flaws.delete(key);
  }
  return [...flaws.values()]
    .filter(({ sources }) => sources.size > 1)
    .map(({ members }) => ({ label: members[0]?.title ?? '', members }));
}
