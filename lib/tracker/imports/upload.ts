import { z } from 'zod';
import { type BodyLimit, mediaTypeOf, readBody } from '../../http/body.ts';
import { line } from '../../http/fields.ts';
import { readUpload } from '../../http/multipart.ts';
import { parseInput } from '../../http/validation.ts';
import { decodeTextLeniently } from '../../text/encoding.ts';
import { formatName } from './formats.ts';

export const uploadFields = z.strictObject({ format: formatName.optional(), name: line(255).optional() });

export interface ReportUpload extends z.output<typeof uploadFields> {
  bytes: Uint8Array<ArrayBuffer>;
}

const wrappedReport = uploadFields.extend({ content: z.string() });

/** `{content, format}`, unless the JSON is itself a report. */
function unwrap(bytes: Uint8Array): ReportUpload | undefined {
  const text = decodeTextLeniently(bytes);
  if (!text.includes('"content"')) return undefined;
  let body: unknown;
  try {
    body = JSON.parse(text);
  } catch {
    return undefined;
  }
  if (typeof body !== 'object' || body === null || !('content' in body)) return undefined;
  const { content, ...fields } = parseInput(wrappedReport, body, 'field');
  return { ...fields, bytes: new TextEncoder().encode(content) };
}

/** Takes a report as the raw body, as a multipart `file`, or wrapped in JSON. */
export async function readReportUpload(request: Request, limit: BodyLimit): Promise<ReportUpload> {
  const type = mediaTypeOf(request);
  if (type === 'multipart/form-data') {
    const { file, fields } = await readUpload(request, limit);
    const named = file.name ? { name: file.name } : {};
    return {
      ...parseInput(uploadFields, { ...named, ...fields }, 'field'),
      bytes: new Uint8Array(await file.arrayBuffer()),
    };
  }
  const bytes = await readBody(request, limit);
  return (type === 'application/json' && unwrap(bytes)) || { bytes };
}
