import { Refusal } from '../../../../core/refusal.ts';
import type { ScannerReport } from '../../scanner-report.ts';
import { CsvRows, findHeader } from '../csv.ts';
import { rootName } from '../results/xml.ts';
import { isNessusHeader, readNessusCsv } from './csv.ts';
import { NESSUS_ROOT, readNessusXml } from './xml.ts';

export function isNessus(head: string): boolean {
  return rootName(head) === NESSUS_ROOT || findHeader(head, isNessusHeader) !== undefined;
}

export function readNessus(text: string, head: string): Promise<ScannerReport> {
  if (head.startsWith('<')) return readNessusXml(text);
  const header = findHeader(text, isNessusHeader);
  if (header) return readNessusCsv(new CsvRows(text, header));
  throw new Refusal(
    'invalid',
    'This is not a .nessus file, or a Nessus CSV with the columns Plugin ID and Host',
  );
}
