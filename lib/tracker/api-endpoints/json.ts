import { isJsonObject, type JsonObject } from '../../formats/json/object.ts';

export const MAX_DOCUMENT_DEPTH = 64;

// Real documents often break their formats' rules, so a part of the wrong type reads as absent.

export function asObject(value: unknown): JsonObject {
  return isJsonObject(value) ? value : {};
}

export function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asText(value: unknown): string | undefined {
  return ['string', 'number', 'boolean'].includes(typeof value) ? String(value) : undefined;
}

export function nestsTooDeep(value: unknown, levelsLeft = MAX_DOCUMENT_DEPTH): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levelsLeft === 0 || Object.values(value).some((child) => nestsTooDeep(child, levelsLeft - 1));
}

export function isJsonType(mediaType: string): boolean {
  return /^[^;]*[/+]json\s*(;|$)/i.test(mediaType);
}
