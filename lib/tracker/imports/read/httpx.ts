import type { JsonObject } from '../../../formats/json/object.ts';
import { asList, asText, asTexts } from '../../../formats/json/object.ts';
import { parseAssetValue, tryAssetValue } from '../../values/asset-value.ts';
import {
  type MentionedHost,
  type ReportedDetail,
  type ReportedHost,
  type ScannerReport,
  unreadable,
  Warnings,
} from '../scanner-report.ts';
import { firstKeys, jsonRecords } from './json-records.ts';
import { answeringHost, numberedPort } from './port-records.ts';
import type { Reading } from './reading.ts';
import { scanTime } from './scan-time.ts';

/** Older releases spelled these with hyphens. */
const PAGE_FIELDS = [
  'status_code',
  'title',
  'webserver',
  'content_type',
  'content_length',
  'location',
  'final_url',
];

function readDetails(record: JsonObject, url: string): ReportedDetail[] {
  const page: ReportedDetail = { kind: 'url', value: url, data: {} };
  for (const field of PAGE_FIELDS) {
    const value = asText(record[field] ?? record[field.replace('_', '-')]);
    if (value)
      page.data[field] = /_(code|length)$/.test(field) && /^\d{1,15}$/.test(value) ? Number(value) : value;
  }
  const technologies = asList(record.tech ?? record.technologies).flatMap(
    (name) => asText(name)?.trim() || [],
  );
  return [page, ...technologies.map((value): ReportedDetail => ({ kind: 'technology', value, data: {} }))];
}

/** The names that the site's name is an alias of. */
function readAliases(record: JsonObject): ReportedDetail[] {
  return asTexts(record.cname ?? record.cnames).map((value) => ({
    kind: 'dns_record',
    value,
    data: { type: 'CNAME' },
  }));
}

/** The addresses that the site's name resolved to, apart from the one that answered. */
function otherAddresses(
  record: JsonObject,
  { address, byName, targetNames, line }: ReportedHost,
): MentionedHost[] {
  const name = byName ? address : targetNames[0];
  const hosts = [...asTexts(record.a), ...asTexts(record.aaaa)].flatMap(
    (text) => tryAssetValue(text, 'ip')?.value ?? [],
  );
  return name ? hosts.filter((host) => host !== address).map((host) => ({ host, name, line })) : [];
}

function readRecord(record: JsonObject, line: number): ReportedHost {
  if (typeof record.url !== 'string') throw unreadable('it has no "url"');
  const withoutLogin = record.url.replace(/^(\w+:\/\/)[^/?#]*@/, '$1');
  const site = parseAssetValue(withoutLogin, 'url');
  const host = site.host as string;
  const { protocol, port } = new URL(site.value);
  const isSecure = protocol === 'https:' || protocol === 'wss:';
  // Releases without `host_ip` put the address that answered in `host`.
  const address = site.address ?? tryAssetValue(asText(record.host_ip ?? record.host) ?? '', 'ip')?.value;
  const [, product, version] = /^([^/]+)(?:\/(\S+))?/.exec(asText(record.webserver) ?? '') ?? [];
  const service = { service: isSecure ? 'https' : 'http', fromBanner: true, product, version };
  return answeringHost({
    address: address ?? host,
    line,
    byName: !address,
    targetNames: address && address !== host ? [host] : [],
    seenAt: scanTime(asText(record.timestamp)),
    details: [
      ...readDetails(record, site.value).map((detail) =>
        site.address ? detail : { ...detail, about: host },
      ),
      ...readAliases(record),
    ],
    ports: [{ ...numberedPort(port || (isSecure ? '443' : '80'), 'tcp'), ...service }],
  });
}

export function isHttpx(head: string): boolean {
  const keys = firstKeys(head);
  const hasOwnKey = ['status_code', 'status-code', 'failed', 'input'].some((key) => keys.has(key));
  return keys.has('url') && hasOwnKey && !keys.has('info');
}

/** Reads the JSON lines of ProjectDiscovery's httpx. */
export async function readHttpx({ window, memory }: Reading): Promise<ScannerReport> {
  const warnings = new Warnings();
  const hosts: ReportedHost[] = [];
  const mentioned: MentionedHost[] = [];
  for await (const { record, line } of jsonRecords(window, warnings)) {
    // -probe also lists the targets that did not answer.
    if (record.failed === true) continue;
    const host = warnings.attempt(line, 'a record', () => readRecord(record, line));
    if (!host) continue;
    memory.add(hosts, host);
    for (const other of otherAddresses(record, host)) memory.add(mentioned, other);
  }
  return { hosts, mentioned, warnings: warnings.list() };
}
