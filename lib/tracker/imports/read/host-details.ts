import { tryAssetValue } from '../../values/asset-value.ts';
import type { ReportedDetail } from '../scanner-report.ts';
import { oneLine } from './results/markdown.ts';

const MAX_DETAIL_LENGTH = 1000;

/** A host's own or reverse DNS names. A NetBIOS or bare name is no DNS record, so it is a note. */
export function nameDetails(...names: (string | undefined)[]): ReportedDetail[] {
  return names.flatMap((written): ReportedDetail | [] => {
    const name = oneLine(written, MAX_DETAIL_LENGTH);
    const parsed = name ? tryAssetValue(name) : undefined;
    if (name === '' || name.startsWith('*') || (parsed && parsed.kind !== 'domain')) return [];
    if (parsed?.value.includes('.'))
      return { kind: 'dns_record', value: parsed.value, data: { type: 'PTR' } };
    // Windows writes WORKGROUP\NAME.
    return { kind: 'note', value: `Name ${name}`, data: { hostname: name.slice(name.indexOf('\\') + 1) } };
  });
}

/** A host with several interfaces has a list. */
export function macDetails(written: string | undefined, vendor?: string): ReportedDetail[] {
  return (written?.toUpperCase().match(/[\dA-F]{2}(?::[\dA-F]{2}){5}/g) ?? []).map(
    (mac): ReportedDetail => ({
      kind: 'note',
      value: `MAC ${mac}`,
      data: vendor ? { mac, vendor } : { mac },
    }),
  );
}

/** Several lines are several guesses, the best first. */
export function systemDetails(written: string | undefined): ReportedDetail[] {
  const value = oneLine(written?.split('\n', 1)[0], MAX_DETAIL_LENGTH);
  return value ? [{ kind: 'technology', value, data: { type: 'os' } }] : [];
}
