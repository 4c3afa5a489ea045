export type JsonObject = Record<string, unknown>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

// Real files often break their formats' rules, so a part of the wrong type reads as absent.

export function asObject(value: unknown): JsonObject {
  return isJsonObject(value) ? value : {};
}

export function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asText(value: unknown): string | undefined {
  return ['string', 'number', 'boolean'].includes(typeof value) ? String(value) : undefined;
}

/** The trimmed texts of a JSON value that may be a text, a number or a list of them. */
export function asTexts(value: unknown): string[] {
  return [value]
    .flat()
    .flatMap((item) =>
      typeof item === 'string' || typeof item === 'number' ? String(item).trim() || [] : [],
    );
}
