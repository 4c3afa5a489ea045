import { getDomain } from 'tldts';
import type { Sql } from '../../../platform/db.ts';
import type { Finding } from '../../findings/schemas.ts';
import type { Pentest } from '../../operations/pentest.ts';

/** Sites that write-ups cite, and whose pages no client owns. */
export const REFERENCE_SITES: ReadonlySet<string> = new Set(
  `owasp.org mitre.org nist.gov cve.org first.org cisa.gov ietf.org rfc-editor.org w3.org whatwg.org iana.org
  portswigger.net mozilla.org cisecurity.org sans.org cert.org exploit-db.com tenable.com zaproxy.org nmap.org
  openssl.org openssh.com apache.org nginx.org php.net`.split(/\s+/),
);

/** Sites that targets link to and that write-ups cite. A path on one may name a client. */
const SHARED_SITES: ReadonlySet<string> = new Set(
  'github.com gitlab.com microsoft.com google.com amazon.com apple.com cloudflare.com wikipedia.org'.split(
    ' ',
  ),
);

export function isPublicSite(domain: string): boolean {
  return REFERENCE_SITES.has(domain) || SHARED_SITES.has(domain);
}

/** Details that would identify a client. */
export interface ClientDetails {
  /** In lower case. Each stands for the names below it too. */
  hosts: Set<string>;
  /** What scans reported as versions, some of which look like addresses. */
  versions: Set<string>;
  refs: RegExp;
  names: [pattern: RegExp, kind: 'client' | 'engagement'][];
}

const LEGAL_FORM =
  /[\s,]+(?:inc|ltd|limited|llc|llp|plc|corp|corporation|co|company|gmbh|ag|s\.?a|b\.?v|n\.?v|ab|oy|pty|group)\.?$/i;
const DOTTED_NAME = /[\w-]{1,63}(?:\.[\w-]{1,63}){1,20}/g;

export function withoutLegalForm(name: string): string {
  return name.trim().replace(LEGAL_FORM, '').replace(LEGAL_FORM, '');
}

function hostIn(place: string): string {
  const [, host = ''] = /^(?:[a-z][a-z\d+.-]*:\/\/)?(?:[^/@\s]*@)?(?:\*\.)?([^/:?#\s]*)/i.exec(place) ?? [];
  return host.toLowerCase().replace(/\.$/, '');
}

/** A percent-encoded character, encoded once or, in a link inside a link, twice. */
export const ENCODED = String.raw`%(?:25)?[\dA-Fa-f]{2}`;

function letterPattern(letter: string): string {
  if (encodeURIComponent(letter) === letter) return letter;
  const encoded = [letter, letter.toLowerCase(), letter.toUpperCase()].map(encodeURIComponent);
  return `(?:${[letter, ...new Set(encoded)].join('|').replaceAll('%', '%(?:25)?')})`;
}

/** The words of a name, however they are joined: "Acme Bank", "acme-bank", "**Acme** Bank", "AcmeBank". */
function wordsPattern(name: string): string {
  const words = name.normalize('NFC').match(/[\p{L}\p{N}\p{M}]+/gu);
  const gap = `(?:[^\\p{L}\\p{N}]|${ENCODED}|&amp;|&nbsp;){0,5}`;
  return words?.map((word) => [...word].map(letterPattern).join('')).join(gap) ?? '(?!)';
}

function standingAlone(pattern: string): RegExp {
  // Only scripts with letter case put spaces around a word.
  const letter = '[\\p{Lu}\\p{Ll}]';
  return new RegExp(`(?:(?<!${letter})|(?<=${ENCODED}))(?:${pattern})(?!${letter})`, 'giu');
}

function namesOf({ client, name, code }: Pentest): ClientDetails['names'] {
  const full = client?.trim() ?? '';
  const short = full.replace(LEGAL_FORM, '');
  const names: [string, 'client' | 'engagement'][] = [
    [full, 'client'],
    [short, 'client'],
    [withoutLegalForm(full), 'client'],
    [name, 'engagement'],
    [code, 'engagement'],
  ];
  return names
    .sort(([one], [other]) => other.length - one.length)
    .map(([text, kind]) => [standingAlone(wordsPattern(text)), kind]);
}

async function loadHosts(sql: Sql, pentestId: number, finding: Finding): Promise<Set<string>> {
  const ours = sql`pentest_id = ${pentestId}`;
  const [{ targets, seen, texts }] = await sql<[Record<'targets' | 'seen' | 'texts', string>]>`select
    array_to_string(array(
      select coalesce(host, value) from tracker_assets where ${ours}
      union all select value from tracker_aliases where ${ours}
      union all select host from tracker_ports where ${ours}), ' ') as targets,
    array_to_string(array(
      select coalesce(named_host, value) from tracker_observations
      where ${ours} and (named_host is not null or kind in ('email', 'mobile'))), ' ') as seen,
    array_to_string(array(
      select value from tracker_observations
      where ${ours} and named_host is null and kind in ('certificate', 'dns_record')), ' ') as texts`;
  const tagged = finding.tags.split(',').flatMap((tag) => /^asset:(.+)/.exec(tag)?.[1] ?? []);
  const named = [finding.affected_asset ?? '', ...tagged, ...finding.locations].map(hostIn);
  const others = [
    ...seen.split(' '),
    ...(texts.match(DOTTED_NAME) ?? []),
    ...named.filter((host) => host.includes('.')),
  ];

  const hosts = new Set<string>();
  const add = (place: string, isTarget: boolean): void => {
    const host = hostIn(place);
    const domain = getDomain(host, { allowPrivateDomains: true }) ?? host;
    const isPublic = isPublicSite(domain);
    if (isTarget || !isPublic) hosts.add(host);
    if (!isPublic) hosts.add(domain);
  };
  for (const place of new Set(targets.split(' '))) add(place, true);
  for (const place of new Set(others)) add(place, false);
  hosts.delete('');
  return hosts;
}

export async function loadClientDetails(
  sql: Sql,
  pentest: Pentest,
  finding: Finding,
): Promise<ClientDetails> {
  // Findings keep their refs when the engagement's code changes, so old codes count too.
  const [{ codes, versions }] = await sql<[Record<'codes' | 'versions', string[]>]>`select
    array(select distinct regexp_replace(ref, '-[0-9]+$', '') from tracker_findings where pentest_id = ${pentest.id}) as codes,
    array(select distinct version from tracker_ports where pentest_id = ${pentest.id} and version is not null) as versions`;
  return {
    hosts: await loadHosts(sql, pentest.id, finding),
    versions: new Set(versions),
    refs: standingAlone(`(?:${[pentest.code, ...codes].map(wordsPattern).join('|')})\\\\?\\p{Pd}\\d+`),
    names: namesOf(pentest),
  };
}
