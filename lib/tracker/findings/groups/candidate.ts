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
export interface GroupMember extends Candidate {
  /** Its place in the input. */
  rank: number;
  cves: Set<string>;
}

export interface Group {
  label: string;
  members: GroupMember[];
}

const CVE = /\bCVE-\d{4}-\d{4,7}\b/gi;
/** These early numbers stand for kinds of setting, such as "a default password", in any product. */
const SETTING_CVE = /^CVE-1999-0(?:49[7-9]|[56]\d\d)$/;

export function memberOf(candidate: Candidate, rank: number): GroupMember {
  const cves = `${candidate.title} ${candidate.references ?? ''}`.match(CVE) ?? [];
  return { ...candidate, rank, cves: new Set(cves.map((cve) => cve.toUpperCase())) };
}

/** Whether one of its CVEs is a fault in some product's code. */
export function citesBug({ cves }: GroupMember): boolean {
  for (const cve of cves) if (!SETTING_CVE.test(cve)) return true;
  return false;
}

/** `host:port` for a URL or a `host:port/protocol`, so that tools agree. A bare host stays as it is. */
export function placeOf(location: string): string {
  // There may be a million locations, which is too many for the URL parser.
  const slash = location.indexOf('/');
  if (slash < 0) return location;
  if (!location.startsWith('://', slash - 1)) return slash > 0 ? location.slice(0, slash) : location;
  const end = location.indexOf('/', slash + 2);
  const host = location.slice(slash + 2, end < 0 ? undefined : end);
  if (host.lastIndexOf(':') > host.lastIndexOf(']')) return host;
  if (location.startsWith('https:')) return `${host}:443`;
  return location.startsWith('http:') ? `${host}:80` : host;
}
