import { isJsonObject } from '../../formats/json/object.ts';
/** Reads a JSON column that another program may have written. Undefined if it is NULL or broken. */
export function parseStored(stored: string | null): unknown {
  try {
    return JSON.parse(stored ?? '');
  } catch {
    return undefined;
  }
}

export function asRecord(value: unknown): Record<string, unknown> {
  return isJsonObject(value) ? { ...value } : {};
}

export function asText(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function asTexts(value: unknown): string[] | undefined {
  return Array.isArray(value) ? value.filter((item) => typeof item !== 'object').map(String) : undefined;
}
