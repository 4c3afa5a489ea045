export interface Candidate {
  id: number;
  title: string;
  /** The tool, or null for what a person wrote. */
  source: string | null;
  cwe: string | null;
  references: string | null;
  locations: string[];
}

/** A finding with what its text says, read once. */
export interface Member extends Candidate {
  /** Its place in the input. */
  rank: number;
  cves: Set<string>;
}

export interface Group {
  label: string;
  members: Member[];
}

const CVE = /\bCVE-\d{4}-\d{4,7}\b/gi;
/** These early numbers stand for kinds of setting, such as "a default password", in any product. */
const SETTING_CVE = /^CVE-1999-0(?:49[7-9]|[56]\d\d)$/;

export function memberOf(candidate: Candidate, rank: number): Member {
  const cves = `${candidate.title} ${candidate.references ?? ''}`.match(CVE) ?? [];
  return { ...candidate, rank, cves: new Set(cves.map((cve) => cve.toUpperCase())) };
}

/** Whether one of its CVEs is a fault in some product's code. */
export function citesBug({ cves }: Member): boolean {
  for (const cve of cves) if (!SETTING_CVE.test(cve)) return true;
  return false;
}

export function addTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}
