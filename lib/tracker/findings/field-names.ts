import { nameIn } from '../fields/values.ts';

const NAMES: Record<string, string> = {
  cvss_vector: 'CVSS vector',
  cvss_score: 'CVSS score',
  cwe: 'CWE',
  reproduction: 'steps to reproduce',
};

/** Fields as a sentence lists them. A place's field is named like "retest_result at 192.0.2.1". */
export function inWords(fields: string[]): string {
  return fields
    .map(
      (field) =>
        NAMES[field] ?? (nameIn(field) ?? field).replace(/^\w+/, (name) => name.replaceAll('_', ' ')),
    )
    .join(', ');
}
