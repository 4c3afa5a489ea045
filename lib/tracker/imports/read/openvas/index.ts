import { Refusal } from '../../../../core/refusal.ts';
import type { ScannerReport } from '../../scanner-report.ts';
import { CsvRows, findHeader } from '../csv.ts';
import type { Reading } from '../reading.ts';
import { rootName } from '../results/xml.ts';
import { isOpenvasHeader, readOpenvasCsv } from './csv.ts';
import { OPENVAS_ROOTS, readOpenvasXml } from './xml.ts';

export function isOpenvas(head: string): boolean {
  if (!OPENVAS_ROOTS.includes(rootName(head) ?? '')) return findHeader(head, isOpenvasHeader) !== undefined;
  return /format_id=|<(?:gmp|omp|nvt|results|get_re\w+)[\s>/]/.test(head);
}

export function readOpenvas(reading: Reading): Promise<ScannerReport> {
  const { window, head, memory } = reading;
  if (head.startsWith('<')) return readOpenvasXml(reading);
  const header = findHeader(window.text, isOpenvasHeader);
  if (header) return readOpenvasCsv(new CsvRows(window, header), memory);
  throw new Refusal(
    'invalid',
    "This is not OpenVAS's XML report, or its CSV with the columns IP and NVT OID",
  );
}
