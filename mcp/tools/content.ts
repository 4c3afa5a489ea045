import { z } from 'zod';
import { fileForm } from '../../lib/client/form.ts';
import { CallError } from '../tool.ts';

const MAX_CONTENT_CHARACTERS = 8_000_000;

export const possiblyEmpty = z.string().max(MAX_CONTENT_CHARACTERS);

export const content = possiblyEmpty.min(1);

export const contentFields = {
  content: content.describe('The content itself, not a path'),
  encoding: z.enum(['text', 'base64']).default('text'),
};

function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  try {
    return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  } catch {
    throw new CallError('content is not base64. Send it with no "data:" prefix, or set encoding to text.');
  }
}

export function uploadOf(
  given: z.output<z.ZodObject<typeof contentFields>>,
  fields: Record<string, string | undefined>,
  type?: string,
): FormData {
  const bytes = given.encoding === 'base64' ? fromBase64(given.content) : given.content;
  return fileForm(new File([bytes], 'report', { type }), fields);
}
