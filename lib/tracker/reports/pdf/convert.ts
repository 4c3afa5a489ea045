import { Refusal } from '../../../core/refusal.ts';
import { conversions, type Requester } from '../../../http/work-queues.ts';
import type { TrackerHost } from '../../operations/host.ts';
import type { ZipFile } from '../word/archive.ts';

export const PDF_TYPE = 'application/pdf';

export type PdfHost = Pick<TrackerHost, 'db' | 'settings' | 'pdfConverter'>;

/** Why this host makes no PDF, and what to do about it. Null if it does. */
export async function pdfProblem({ settings, pdfConverter }: Omit<PdfHost, 'db'>): Promise<string | null> {
  if (!pdfConverter)
    return 'PDF reports need LibreOffice, which this server cannot run. Download the Word report, and save that as PDF';
  if (await pdfConverter.isInstalled(settings.pdf.soffice)) return null;
  return 'PDF reports need LibreOffice on the server. Install it ("apt install libreoffice-writer fonts-liberation", or from libreoffice.org), or give the path of its soffice in the setting pdf.soffice';
}

/**
 * Gives undefined without LibreOffice. It stops when the caller leaves. `unlinkedCopy` is called in its turn,
 * so that a report which waits holds no memory.
 */
export async function pdfOf(
  host: PdfHost,
  requester: Requester,
  unlinkedCopy: () => Promise<ZipFile>,
): Promise<Blob | undefined> {
  const { pdfConverter, settings } = host;
  const { soffice: program, timeout_secs } = settings.pdf;
  if (!(await pdfConverter?.isInstalled(program)) || !pdfConverter) return undefined;
  return conversions.take(host.db, requester, async () => {
    const docx = await (await unlinkedCopy()).bytes();
    const deadline = AbortSignal.timeout(timeout_secs * 1000);
    const signal = AbortSignal.any([deadline, requester.request.signal]);
    const result = await pdfConverter.convert({ program, docx, signal });
    if ('pdf' in result) return new Blob([result.pdf], { type: PDF_TYPE });
    const cause = deadline.aborted ? `it took over ${timeout_secs} s (pdf.timeout_secs)` : result.failure;
    throw new Refusal('unprocessable', `LibreOffice could not convert the report to PDF: ${cause}`);
  });
}
