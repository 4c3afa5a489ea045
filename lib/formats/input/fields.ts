import { z } from 'zod';

/** PostgreSQL cannot store NUL, and a lone surrogate would come back as another character. */
export function isStorable(value: string): boolean {
  return !/[\0\p{Surrogate}]/u.test(value);
}

/** Free text, kept as typed. */
export function text(maxLength: number): z.ZodString {
  return z.string().max(maxLength).refine(isStorable, 'must not contain NUL or a lone surrogate');
}

/** A name or title: trimmed, not empty, on one line. */
export function line(maxLength: number): z.ZodString {
  return z
    .string()
    .trim()
    .min(1)
    .max(maxLength)
    .refine(
      (value) => !/[\p{Cc}\p{Surrogate}]/u.test(value),
      'must not contain control characters or lone surrogates',
    );
}

/** One word of a closed vocabulary, in any letter case. */
export function word<const Word extends string>(words: readonly Word[]): z.ZodType<Word, Word> {
  const lowered = (value: unknown): unknown =>
    typeof value === 'string' ? value.trim().toLowerCase() : value;
  return z.preprocess(lowered, z.enum(words)) as z.ZodType<Word, Word>;
}

/** A whole number, also when a query string spells it as text. */
export function integer(min: number, max: number): z.ZodType<number, number> {
  const numeric = (value: unknown): unknown =>
    typeof value === 'string' && /^-?\d+$/.test(value) ? Number(value) : value;
  return z.preprocess(numeric, z.int().min(min).max(max)) as z.ZodType<number, number>;
}

/** True or false, also when a query string or form spells it as text. */
export function flag(): z.ZodType<boolean, boolean> {
  const spellings = new Map<unknown, boolean>([
    ['true', true],
    ['1', true],
    ['false', false],
    ['0', false],
  ]);
  const truthOf = (value: unknown): unknown =>
    typeof value === 'string' ? (spellings.get(value.toLowerCase()) ?? value) : value;
  return z.preprocess(truthOf, z.boolean()) as z.ZodType<boolean, boolean>;
}
