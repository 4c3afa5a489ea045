import { z } from 'zod';

// Zero-width and bidirectional characters, which could hide words from a person who watches the agent.
const INVISIBLE = /(?![\t\n\r])[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

export function visible(text: string): string {
  return text.replace(INVISIBLE, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

const untrustedSchema = z.record(z.string(), z.union([z.string(), z.array(z.string())]));

type Untrusted = z.output<typeof untrustedSchema>;

/** Leaves out what is empty. Other JSON becomes text, so that its keys are escaped and cut too. */
function untrusted(row: Record<string, unknown>, names: string[]): Untrusted {
  const fields: Untrusted = {};
  for (const name of names) {
    const value = row[name] ?? '';
    const isTextList = Array.isArray(value) && value.every((item) => typeof item === 'string');
    const kept = typeof value === 'string' || isTextList ? value : JSON.stringify(value);
    if (kept.length > 0 && kept !== '{}') fields[name] = kept;
  }
  return fields;
}

export interface View<Row, Shape extends z.ZodRawShape> {
  schema: z.ZodObject<Shape>;
  of(row: Row): z.input<z.ZodObject<Shape>>;
}

/** Selects a row's fields: the server's own values, and the free text that goes under `untrusted`. */
export function view<Trusted extends z.ZodRawShape, Text extends string>(
  fields: Trusted,
  texts: Text[],
): View<
  z.input<z.ZodObject<Trusted>> & Record<Text, unknown>,
  Trusted & { untrusted: typeof untrustedSchema }
> {
  const trusted = z.object(fields);
  return {
    schema: z.object({ ...fields, untrusted: untrustedSchema }),
    of: (row) => ({ ...trusted.parse(row), untrusted: untrusted(row, texts) }) as never,
  };
}
