import { z } from 'zod';
import { Refusal } from '../../core/refusal.ts';
import { toInstant } from '../../formats/text/timestamp.ts';

/** A timestamp in a reply. */
export const timestamp = z.string().meta({ format: 'date-time' });

/** Text that `convert` makes canonical. Its refusal becomes an error that names the field. */
export function converted<Value>(
  schema: z.ZodType<string, string>,
  convert: (text: string) => Value,
): z.ZodType<Value, string> {
  return schema.transform((text, context) => {
    try {
      return convert(text);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      context.addIssue({ code: 'custom', message: error.message });
      return z.NEVER;
    }
  });
}

export const instantInput = converted(z.string().max(64), (text) => {
  const instant = toInstant(/^\d{4}-\d\d-\d\d$/.test(text) ? `${text}T00:00:00Z` : text);
  if (!instant) throw new Refusal('invalid', 'must be a timestamp such as 2030-01-31T12:00:00Z');
  return instant;
});

export const dateInput = z
  .string()
  .refine((text) => toInstant(`${text}T00:00:00Z`) !== undefined, 'must be a date such as 2030-01-31')
  .meta({ format: 'date' });

/** Custom fields in a reply. A number is a number, a date is like 2030-01-31, and one that is not set has no key. */
export const fieldValues = z
  .record(z.string(), z.union([z.string(), z.number()]))
  .describe('Custom fields by name. One that is not set is absent');
export type FieldValues = z.output<typeof fieldValues>;

/** Describes a field that the report prints. */
export const CLIENT_READS = 'The client will read it';
