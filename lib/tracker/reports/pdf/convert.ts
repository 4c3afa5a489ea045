import { Refusal } from '../../../core/refusal.ts';
import type { TrackerHost } from '../../operations/host.ts';

export const PDF_TYPE = 'application/pdf';

export type PdfHost = Pick<TrackerHost, 'db' | 'settings' | 'pdfConverter'>;

/** Gives undefined without LibreOffice. Pass the request's signal, so that it stops when the caller leaves. */
export async function pdfOf(host: PdfHost, docx: Blob, signal?: AbortSignal): Promise<Blob | undefined> {
  const { soffice: program, timeout_secs } = host.settings.pdf;
  if (!(await host.pdfConverter?.isInstalled(program))) return undefined;
  const result = await host.pdfConverter?.convert({
    program,
    docx: new Uint8Array(await docx.arrayBuffer()),
    signal: AbortSignal.any([AbortSignal.timeout(timeout_secs * 1000), ...(signal ? [signal] : [])]),
  });
  if (!result || 'failure' in result)
    throw new Refusal('unprocessable', `LibreOffice could not convert the report: ${result?.failure}`);
  return new Blob([result.pdf], { type: PDF_TYPE });
}
