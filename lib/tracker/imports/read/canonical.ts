import { getDomain } from 'tldts';
import { quote } from '../../../core/refusal.ts';
import { createYielder } from '../../../core/time-slices.ts';
import { canonicalAddress, canonicalName, tryAssetValue } from '../../values/asset-value.ts';
import {
  type ReportedHost,
  type ReportedSubdomain,
  type ScannerReport,
  unreadable,
  Warnings,
} from '../scanner-report.ts';

/** The domain that someone registered or was given, such as `example.co.uk` or `acme.github.io`. */
export function registrableDomain(name: string): string | null {
  const plain = name.replace(/^\*\./, '');
  const options = { extractHostname: false };
  return getDomain(plain, { ...options, allowPrivateDomains: true }) ?? getDomain(plain, options);
}

function hostName(text: string): string {
  const name = canonicalName(text);
  if (name.startsWith('*')) throw unreadable(`${quote(text)} is not a host name`);
  return name;
}

function canonicalHost(host: ReportedHost, warnings: Warnings): ReportedHost {
  const address = host.byName ? hostName(host.address) : canonicalAddress(host.address);
  const names = host.targetNames.flatMap(
    (name) => warnings.attempt(host.line, 'a name', () => hostName(name)) ?? [],
  );
  const details = host.details.map((detail) =>
    detail.kind === 'dns_record'
      ? { ...detail, value: tryAssetValue(detail.value, 'domain')?.value ?? detail.value }
      : detail,
  );
  return { ...host, address, details, targetNames: [...new Set(names)] };
}

function subdomainName(text: string): string {
  const name = canonicalName(text);
  if (!registrableDomain(name)) throw unreadable(`${quote(text)} is not below a domain`);
  return name;
}

/** Empties a list as it goes, so that it and its successor are not both held. */
function* takeEach<Item>(items: Item[]): Generator<Item> {
  for (items.reverse(); items.length > 0; ) yield items.pop() as Item;
}

/** The report with each address and name in canonical form, and a warning in place of any invalid one. It uses `report` up. */
export async function canonicalReport(report: ScannerReport): Promise<ScannerReport> {
  const yieldIfDue = createYielder();
  const warnings = new Warnings();
  const hosts: ReportedHost[] = [];
  for (const written of takeEach(report.hosts)) {
    await yieldIfDue();
    const host = warnings.attempt(written.line, 'a host', () => canonicalHost(written, warnings));
    if (host) hosts.push(host);
  }

  const probed: string[] = [];
  for (const written of report.probed ?? []) {
    await yieldIfDue();
    const address = tryAssetValue(written, 'ip')?.value;
    if (address) probed.push(address);
  }

  const subdomains = new Map<string, ReportedSubdomain>();
  for (const found of takeEach(report.subdomains ?? [])) {
    await yieldIfDue();
    const name = warnings.attempt(found.line, 'a name', () => subdomainName(found.name));
    if (!name) continue;
    const known = subdomains.get(name) ?? { ...found, name, sources: [] };
    known.address ??= found.address;
    for (const source of found.sources) known.sources.push(source);
    subdomains.set(name, known);
  }
  return {
    ...report,
    hosts,
    probed,
    subdomains: [...subdomains.values()],
    warnings: [...report.warnings, ...warnings.list()],
  };
}
