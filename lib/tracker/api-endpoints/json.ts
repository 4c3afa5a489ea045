export const MAX_DOCUMENT_DEPTH = 64;

export function nestsTooDeep(value: unknown, levelsLeft = MAX_DOCUMENT_DEPTH): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levelsLeft === 0 || Object.values(value).some((child) => nestsTooDeep(child, levelsLeft - 1));
}

export function isJsonType(mediaType: string): boolean {
  return /^[^;]*[/+]json\s*(;|$)/i.test(mediaType);
}
