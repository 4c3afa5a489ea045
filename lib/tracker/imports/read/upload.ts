import { z } from 'zod';
import type { Rereadable } from '../../../core/content.ts';
import type { SizeLimit } from '../../../core/refusal.ts';
import { line } from '../../../formats/input/fields.ts';
import { parseInput } from '../../../formats/input/parse.ts';
import { charsetOf, mediaTypeOf, receiveBody } from '../../../http/body.ts';
import { readUpload } from '../../../http/multipart.ts';
import { heavyImports, waitFor, waitIfLarge } from '../../../http/work-queues.ts';
import type { Call } from '../../operations/definition.ts';
import { formatName } from './formats.ts';
import { ReportMemory } from './memory.ts';
import { unpack } from './unpacking.ts';
import { unwrap } from './wrapped.ts';

export const uploadFields = z.strictObject({ format: formatName.optional(), name: line(255).optional() });

export interface ReportUpload extends z.output<typeof uploadFields> {
  /** The file as it was sent, which may be compressed. */
  sent: Rereadable;
  /** What a gzip or zip file holds, or else the same. */
  unpacked: Rereadable;
  /** From the Content-Type of a bare body. */
  charset?: string | undefined;
  memory: ReportMemory;
}

const wrappedReport = uploadFields.extend({ content: z.string() });

async function receive(request: Request, limit: SizeLimit): Promise<Omit<ReportUpload, 'memory'>> {
  const onGrowth = (size: number): Promise<unknown> | undefined => waitIfLarge(request, size);
  if (mediaTypeOf(request) === 'multipart/form-data') {
    const { file, fields } = await readUpload(request, limit);
    const given = parseInput(uploadFields, { ...(file.name ? { name: file.name } : {}), ...fields }, 'field');
    return { ...given, sent: file, unpacked: await unpack(file, limit, onGrowth) };
  }
  const body = await receiveBody(request, limit);
  const charset = charsetOf(request);
  const wrapped = await unwrap(body, charset);
  if (!wrapped) return { charset, sent: body, unpacked: await unpack(body, limit, onGrowth) };
  const given = Object.fromEntries(Object.entries(wrapped.fields).filter(([, value]) => value !== null));
  const { content: _, ...fields } = parseInput(wrappedReport, given, 'field');
  return { ...fields, sent: wrapped.report, unpacked: wrapped.report };
}

/** Takes a report as the raw body, as a multipart `file`, or wrapped in JSON. */
export async function readReportUpload({
  request,
  host,
}: Pick<Call, 'request' | 'host'>): Promise<ReportUpload> {
  const upload = await receive(request, {
    bytes: host.settings.max_import_bytes,
    setting: 'max_import_bytes',
  });
  return { ...upload, memory: new ReportMemory(host.heapBytes, () => waitFor(heavyImports, request)) };
}
