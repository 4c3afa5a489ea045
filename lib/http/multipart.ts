import { concatBytes } from '@noble/hashes/utils.js';
import { Content } from '../core/content.ts';
import { Refusal, type SizeLimit, tooLarge } from '../core/refusal.ts';
import { createYielder } from '../core/time-slices.ts';
import { mediaTypeOf, receiveBody } from './body.ts';

/** Room for the boundaries and the other fields. */
const FORM_OVERHEAD_BYTES = 64 * 1024;
/** The runtime's parser holds several copies of a form, so it is given no more than this. */
const MAX_PARSED_BYTES = 1024 * 1024;
const MAX_FIELDS = 100;

const utf8 = new TextEncoder();

export interface ReceivedFile {
  file: Content & { name: string; type: string };
  /** The other fields; empty ones are left out. */
  fields: Record<string, unknown>;
}

function invalidForm(): Refusal {
  return new Refusal('invalid', 'The request body is not valid multipart/form-data');
}

function tooMuchBesides(): Refusal {
  return tooLarge('The form, apart from one field named "file",', { bytes: MAX_PARSED_BYTES });
}

function find(bytes: Uint8Array, wanted: Uint8Array, from = 0): number {
  const first = wanted[0] as number;
  for (let at = bytes.indexOf(first, from); at >= 0; at = bytes.indexOf(first, at + 1)) {
    let matched = 1;
    while (matched < wanted.length && bytes[at + matched] === wanted[matched]) matched++;
    if (matched === wanted.length) return at;
  }
  return -1;
}

function boundaryOf(request: Request): string {
  const [, quoted, bare] =
    /;\s*boundary=(?:"([^"]+)"|([^\s;]+))/i.exec(request.headers.get('Content-Type') ?? '') ?? [];
  const boundary = quoted ?? bare;
  if (!boundary) throw invalidForm();
  return boundary;
}

function delimiterOf(boundary: string): Uint8Array {
  return utf8.encode(`\r\n--${boundary}`);
}

/** Under a random boundary, because Node's parser refuses a file that has the boundary's text even inside a line. */
function parseForm(form: Uint8Array, boundary: string): Promise<FormData> {
  const random = crypto.randomUUID();
  const [given, fresh] = [delimiterOf(boundary), delimiterOf(random)];
  // The first delimiter has no line end before it.
  const lineEnd = utf8.encode('\r\n');
  const bytes = concatBytes(lineEnd, form);
  const pieces: Uint8Array[] = [];
  let start = 0;
  for (let at = find(bytes, given); at >= 0; at = find(bytes, given, start)) {
    if (pieces.length > 2 * MAX_FIELDS) throw new Refusal('invalid', `A form may have ${MAX_FIELDS} fields`);
    pieces.push(bytes.subarray(start, at), fresh);
    start = at + given.length;
  }
  const headers = { 'Content-Type': `multipart/form-data; boundary=${random}` };
  return new Response(concatBytes(...pieces, bytes.subarray(start)).slice(lineEnd.length), { headers })
    .formData()
    .catch(() => {
      throw invalidForm();
    });
}

/** The longest stretch between two delimiters, or between one and an end of the body. */
async function longestPart(body: Content, delimiter: Uint8Array): Promise<[start: number, end: number]> {
  const yieldIfDue = createYielder();
  let longest: [number, number] = [0, 0];
  let start = 0;
  function endPart(end: number): void {
    if (end - start > longest[1] - longest[0]) longest = [start, end];
    start = end + delimiter.length;
  }
  let [offset, carried] = [0, new Uint8Array()];
  for await (const chunk of body.read()) {
    const bytes = concatBytes(carried, chunk);
    for (let at = find(bytes, delimiter); at >= 0; at = find(bytes, delimiter, at + 1)) endPart(offset + at);
    carried = bytes.slice(1 - delimiter.length);
    offset += bytes.length - carried.length;
    await yieldIfDue();
  }
  endPart(body.size);
  return longest;
}

/** The form with `mark` in place of the content of its longest part, and that content. */
async function cutOutFile(body: Content, boundary: string, mark: string): Promise<[Content, Content]> {
  const [partStart, end] = await longestPart(body, delimiterOf(boundary));
  const opening = await body.slice(partStart, Math.min(end, partStart + FORM_OVERHEAD_BYTES)).bytes();
  const headersEnd = find(opening, utf8.encode('\r\n\r\n'));
  if (headersEnd < 0) throw invalidForm();
  if (
    /^content-transfer-encoding:\s*base64/im.test(new TextDecoder().decode(opening.subarray(0, headersEnd)))
  )
    throw new Refusal('unsupported_media_type', 'Send a file of this size as it is, and not in base64');
  const start = partStart + headersEnd + 4;
  if (body.size - (end - start) > MAX_PARSED_BYTES) throw tooMuchBesides();
  const rest = concatBytes(
    await body.slice(0, start).bytes(),
    utf8.encode(mark),
    await body.slice(end).bytes(),
  );
  return [Content.of(rest), body.slice(start, end)];
}

/** Reads a form with one `file`, and stops receiving as soon as it cannot fit the limit. */
export async function readUpload(request: Request, limit: SizeLimit): Promise<ReceivedFile> {
  if (mediaTypeOf(request) !== 'multipart/form-data') {
    throw new Refusal(
      'unsupported_media_type',
      'Send the file as multipart/form-data, in a field named "file"',
    );
  }
  const body = await receiveBody(request, { bytes: limit.bytes + FORM_OVERHEAD_BYTES }).catch(
    (error: unknown) => {
      throw error instanceof Refusal && error.code === 'too_large' ? tooLarge('The file', limit) : error;
    },
  );
  const boundary = boundaryOf(request);
  const mark = crypto.randomUUID();
  const [rest, cutOut] = body.size > MAX_PARSED_BYTES ? await cutOutFile(body, boundary, mark) : [body];
  const form = await parseForm(await rest.bytes(), boundary);

  const [given, ...more] = form.getAll('file');
  if (given === undefined || more.length > 0)
    throw new Refusal('invalid', 'The form needs exactly one field named "file"');
  const file = typeof given === 'string' ? new File([given], '') : given;
  if (cutOut && (await file.text()) !== mark) throw tooMuchBesides();
  const content = cutOut ?? Content.of(new Uint8Array(await file.arrayBuffer()));
  if (content.size > limit.bytes) throw tooLarge('The file', limit);
  return {
    file: Object.assign(content, { name: file.name, type: file.type }),
    fields: Object.fromEntries([...form].filter(([name, value]) => name !== 'file' && value !== '')),
  };
}
