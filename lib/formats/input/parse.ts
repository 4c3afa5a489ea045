import type { z } from 'zod';
import { quote, Refusal } from '../../core/refusal.ts';

const MAX_REPORTED_ISSUES = 5;

const typeNames: Record<string, string> = {
  string: 'text',
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  record: 'an object',
};

function describeBound(origin: string, word: string, bound: number | bigint): string {
  if (origin === 'string') return `must have ${word} ${bound} characters`;
  if (origin === 'array') return `must have ${word} ${bound} items`;
  return `must be ${word} ${bound}`;
}

/** Gives an issue's message, to follow the field's name. Free text is never echoed. */
export function describe(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined
        ? 'is required'
        : `must be ${typeNames[issue.expected] ?? issue.expected}`;
    case 'invalid_value': {
      const given = typeof issue.input === 'string' ? `, not ${quote(issue.input)}` : '';
      return `must be one of ${issue.values.join(', ')}${given}`;
    }
    case 'too_big':
      return describeBound(issue.origin, 'at most', issue.maximum);
    case 'too_small':
      return issue.minimum === 1 && issue.origin !== 'number' && issue.origin !== 'int'
        ? 'must not be empty'
        : describeBound(issue.origin, 'at least', issue.minimum);
    case 'unrecognized_keys': {
      const known = Object.keys((issue.inst as z.ZodObject).shape).join(', ') || 'none';
      return `${issue.keys.slice(0, MAX_REPORTED_ISSUES).map(quote).join(', ')} (accepted: ${known})`;
    }
    default:
      return undefined;
  }
}

/** `items[2].value` */
export function formatPath(path: readonly PropertyKey[]): string {
  return path
    .map((key, at) => (typeof key === 'number' ? `[${key}]` : `${at ? '.' : ''}${String(key)}`))
    .join('');
}

/** Parses input, or refuses it naming each faulty `noun` (field, parameter, setting) and its rule. */
export function parseInput<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  noun: string,
): z.output<Schema> {
  const result = schema.safeParse(input, { error: describe });
  if (result.success) return result.data;

  const problems = result.error.issues.slice(0, MAX_REPORTED_ISSUES).map(({ code, path, message }) => {
    const place = formatPath(path);
    if (code === 'unrecognized_keys') return `${place ? `${place}: ` : ''}unknown ${noun} ${message}`;
    return `${place || 'The input'} ${message}`;
  });
  throw new Refusal('invalid', problems.join('; '));
}
