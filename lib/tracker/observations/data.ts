import { z } from 'zod';
import { isStorable } from '../../formats/input/fields.ts';

const MAX_DATA_DEPTH = 32;
const MAX_DATA_LENGTH = 256 * 1024;

function faultIn(value: unknown, depth: number): string | undefined {
  if (typeof value === 'string' && !isStorable(value)) return 'must not contain NUL or a lone surrogate';
  if (typeof value === 'number' && !Number.isFinite(value)) return 'holds a number that is too large';
  if (typeof value !== 'object' || value === null) return undefined;
  if (depth === MAX_DATA_DEPTH) return `must be nested at most ${MAX_DATA_DEPTH} levels deep`;
  for (const part of Array.isArray(value) ? value : Object.entries(value).flat()) {
    const fault = faultIn(part, depth + 1);
    if (fault) return fault;
  }
  return undefined;
}

/** Any JSON that PostgreSQL can store. */
export const dataInput = z.unknown().superRefine((value, context) => {
  const message =
    faultIn(value, 0) ??
    (JSON.stringify(value ?? null).length > MAX_DATA_LENGTH &&
      `must have at most ${MAX_DATA_LENGTH} characters as JSON`);
  if (message) context.addIssue({ code: 'custom', message });
});
