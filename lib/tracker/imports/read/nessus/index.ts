import { Refusal } from '../../../../core/refusal.ts';
import type { ScannerReport } from '../../scanner-report.ts';
import { CsvRows, findHeader } from '../csv.ts';
import type { Reading } from '../reading.ts';
import { rootName } from '../results/xml.ts';
import { isNessusHeader, readNessusCsv } from './csv.ts';
import { NESSUS_ROOT, readNessusXml } from './xml.ts';

export function isNessus(head: string): boolean {
  return rootName(head) === NESSUS_ROOT || findHeader(head, isNessusHeader) !== undefined;
}

export function readNessus(reading: Reading): Promise<ScannerReport> {
  const { window, head, memory } = reading;
  if (head.startsWith('<')) return readNessusXml(reading);
  const header = findHeader(window.text, isNessusHeader);
  if (header) return readNessusCsv(new CsvRows(window, header), memory);
  throw new Refusal(
    'invalid',
    'This is not a .nessus file, or a Nessus CSV with the columns Plugin ID and Host',
  );
}
