import { Refusal, type SizeLimit, tooLarge } from '../core/refusal.ts';
import { mediaTypeOf, readBody } from './body.ts';

/** Room for the boundaries and the other fields. */
const FORM_OVERHEAD_BYTES = 64 * 1024;

export interface ReceivedFile {
  file: File;
  /** The other fields; empty ones are left out. */
  fields: Record<string, unknown>;
}

/** Reads a form with one `file`, and stops receiving as soon as it cannot fit the limit. */
export async function readUpload(request: Request, limit: SizeLimit): Promise<ReceivedFile> {
  if (mediaTypeOf(request) !== 'multipart/form-data') {
    throw new Refusal(
      'unsupported_media_type',
      'Send the file as multipart/form-data, in a field named "file"',
    );
  }
  const bytes = await readBody(request, { bytes: limit.bytes + FORM_OVERHEAD_BYTES }).catch(
    (error: unknown) => {
      throw error instanceof Refusal && error.code === 'too_large' ? tooLarge('The file', limit) : error;
    },
  );
  const headers = { 'Content-Type': request.headers.get('Content-Type') ?? '' };
  const form = await new Response(bytes, { headers }).formData().catch(() => {
    throw new Refusal('invalid', 'The request body is not valid multipart/form-data');
  });

  const [file, ...more] = form.getAll('file');
  if (file === undefined || more.length > 0)
    throw new Refusal('invalid', 'The form needs exactly one field named "file"');
  const content = typeof file === 'string' ? new File([file], '') : file;
  if (content.size > limit.bytes) throw tooLarge('The file', limit);
  return {
    file: content,
    fields: Object.fromEntries([...form].filter(([name, value]) => name !== 'file' && value !== '')),
  };
}
