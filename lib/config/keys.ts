import { z } from 'zod';
import { settingsSchema } from './settings.ts';

function unwrap(schema: z.ZodType): z.ZodType {
  return 'innerType' in schema.def ? unwrap(schema.def.innerType as z.ZodType) : schema;
}

function leavesOf(section: z.ZodObject, prefix: string): [string, z.ZodType][] {
  return Object.entries(section.shape).flatMap(([name, field]) => {
    const schema = unwrap(field);
    return schema instanceof z.ZodObject ? leavesOf(schema, `${prefix}${name}.`) : [[prefix + name, schema]];
  });
}

/** Every setting by its dotted key, read from the schema so that a new one needs no other entry. */
export const settingKeys: ReadonlyMap<string, z.ZodType> = new Map(leavesOf(settingsSchema, ''));

/** Reads a variable's or a flag's text as the key's type. What does not fit is left for the schema to refuse. */
export function fromText(key: string, text: string): unknown {
  const word = text.trim().toLowerCase();
  switch (settingKeys.get(key)?.def.type) {
    case 'number':
      return /^-?\d+$/.test(word) ? Number(word) : text;
    case 'boolean':
      if (['true', '1', 'yes', 'on'].includes(word)) return true;
      return ['false', '0', 'no', 'off'].includes(word) ? false : text;
    case 'array':
      return text.split(/[\s,]+/).filter(Boolean);
    default:
      return text;
  }
}
