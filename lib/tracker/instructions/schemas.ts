import { z } from 'zod';
import { text } from '../../formats/input/fields.ts';

const MAX_INSTRUCTIONS_LENGTH = 100_000;

export const instructionsSchema = z
  .object({ content: z.string(), source: z.enum(['pentest', 'org', 'default']) })
  .meta({ id: 'Instructions' });
export type Instructions = z.output<typeof instructionsSchema>;

export const instructionsInput = z.strictObject({
  // A blank text would leave an agent with no rules at all.
  content: text(MAX_INSTRUCTIONS_LENGTH)
    .refine((content) => content.trim() !== '', 'must not be blank; DELETE resets the instructions')
    .nullable(),
});
