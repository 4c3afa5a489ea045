import type { JsonObject } from '../../../formats/json/object.ts';
import { asList, asText } from '../../../formats/json/object.ts';
import { isIpAddress, tryAssetValue } from '../../values/asset-value.ts';
import { type ReportedSubdomain, type ScannerReport, Warnings } from '../scanner-report.ts';
import { firstKeys, jsonRecords } from './json-records.ts';
import type { Reading } from './reading.ts';
import { textLines } from './text-lines.ts';

/** A line is a name, `name,ip,source` (-oI) or `name,[source,source]` (-cs). */
function asRecord(content: string): JsonObject {
  const [host, ...rest] = content.split(',', 100).map((field) => field.trim());
  const ip = isIpAddress(rest[0] ?? '') && rest.shift();
  return { host, ip, sources: rest.map((source) => source.replace(/^\[|\]$/g, '')) };
}

export function isSubfinder(head: string): boolean {
  const keys = firstKeys(head);
  const isOtherTool = ['port', 'url', 'info'].some((key) => keys.has(key));
  const hasOwnKey = keys.size === 1 || ['input', 'source', 'sources'].some((key) => keys.has(key));
  return keys.has('host') && hasOwnKey && !isOtherTool;
}

/** Reads subfinder's JSON lines, or its list of names. */
export async function readSubfinder({ window, head, memory }: Reading): Promise<ScannerReport> {
  const warnings = new Warnings();
  const subdomains: ReportedSubdomain[] = [];
  for await (const entry of firstKeys(head).size > 0 ? jsonRecords(window, warnings) : textLines(window)) {
    const { host, ip, source, sources } = 'record' in entry ? entry.record : asRecord(entry.content);
    if (typeof host !== 'string') {
      warnings.add(entry.line, 'skipped a record: it has no "host"');
      continue;
    }
    memory.add(subdomains, {
      name: host,
      line: entry.line,
      sources: [source, ...asList(sources)].flatMap((name) => asText(name) || []),
      address: ip && typeof ip === 'string' ? tryAssetValue(ip, 'ip')?.value : undefined,
    });
  }
  return { hosts: [], subdomains, warnings: warnings.list() };
}
