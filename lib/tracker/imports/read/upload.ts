import { z } from 'zod';
import type { SizeLimit } from '../../../core/refusal.ts';
import { line } from '../../../formats/input/fields.ts';
import { parseInput } from '../../../formats/input/parse.ts';
import { exceededJsonLimit } from '../../../formats/json/bounds.ts';
import { decodeTextLeniently, encodingOf } from '../../../formats/text/encoding.ts';
import { encodeXml } from '../../../formats/xml/decode.ts';
import { charsetOf, mediaTypeOf, readBody } from '../../../http/body.ts';
import { readUpload } from '../../../http/multipart.ts';
import { waitIfLarge } from '../../../http/work-queues.ts';
import { formatName } from './formats.ts';
import { firstKeys } from './json-records.ts';
import { unpack } from './unpacking.ts';

/** How much of a body is searched for the key `content`. */
const PEEK_BYTES = 4096;

export const uploadFields = z.strictObject({ format: formatName.optional(), name: line(255).optional() });

export interface ReportUpload extends z.output<typeof uploadFields> {
  /** The file as it was sent, which may be compressed. */
  bytes: Uint8Array<ArrayBuffer>;
  /** What a gzip or zip file holds. */
  unpacked?: Uint8Array;
  /** From the Content-Type of a bare body. */
  charset?: string | undefined;
}

const wrappedReport = uploadFields.extend({ content: z.string() });

/** `{content, format}`, unless the JSON is itself a report. `curl -d` sends it under another media type. */
function unwrap(bytes: Uint8Array, charset: string | undefined): ReportUpload | undefined {
  if (!firstKeys(decodeTextLeniently(bytes.subarray(0, PEEK_BYTES))).has('content')) return undefined;
  const text = decodeTextLeniently(bytes, encodingOf(bytes, 'The request body', charset));
  if (exceededJsonLimit(text)) return undefined;
  let body: object;
  try {
    body = JSON.parse(text);
  } catch {
    return undefined;
  }
  const given = Object.fromEntries(Object.entries(body).filter(([, value]) => value !== null));
  const { content, ...fields } = parseInput(wrappedReport, given, 'field');
  return { ...fields, bytes: encodeXml(content) };
}

async function receive(request: Request, limit: SizeLimit): Promise<ReportUpload> {
  if (mediaTypeOf(request) === 'multipart/form-data') {
    const { file, fields } = await readUpload(request, limit);
    const named = file.name ? { name: file.name } : {};
    return {
      ...parseInput(uploadFields, { ...named, ...fields }, 'field'),
      bytes: new Uint8Array(await file.arrayBuffer()),
    };
  }
  const bytes = await readBody(request, limit);
  const charset = charsetOf(request);
  return unwrap(bytes, charset) ?? { bytes, charset };
}

/** Takes a report as the raw body, as a multipart `file`, or wrapped in JSON. */
export async function readReportUpload(request: Request, maxBytes: number): Promise<ReportUpload> {
  const limit = { bytes: maxBytes, setting: 'max_import_bytes' };
  const upload = await receive(request, limit);
  return { ...upload, unpacked: await unpack(upload.bytes, limit, (size) => waitIfLarge(request, size)) };
}
