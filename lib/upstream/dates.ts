import { asList, asObject } from '../formats/json/object.ts';
import { toInstant } from '../formats/text/timestamp.ts';

/** When a page's first and last objects arrived. Like every time here, in microseconds since 1970. */
export interface Dates {
  first: number;
  last: number;
  /** How far the true times may be from these, since servers cut them to milliseconds or seconds. */
  unit: number;
}

/** Before every time. */
export const NEVER: number = Number.NEGATIVE_INFINITY;

export function toMicros(text: unknown): number | undefined {
  const instant = typeof text === 'string' ? toInstant(text.trim()) : undefined;
  if (!instant) return undefined;
  const micros = Date.parse(`${instant.slice(0, 19)}Z`) * 1000 + Number(instant.slice(20, 26));
  return Number.isSafeInteger(micros) ? micros : undefined;
}

/** Always with a fraction, without which OpenTAXII refuses it. */
export function toText(micros: number | undefined): string | undefined {
  if (micros === undefined) return undefined;
  const ms = Math.floor(micros / 1000);
  const rest = micros - ms * 1000;
  return new Date(ms).toISOString().replace('Z', rest === 0 ? 'Z' : `${String(rest).padStart(3, '0')}Z`);
}

function datesOf(firstText: unknown, lastText: unknown): Dates | undefined {
  const last = toMicros(lastText);
  if (last === undefined) return undefined;
  // Zeros at the end may be padding, as in 12.345000.
  const unit = [1_000_000, 1000].find((size) => last % size === 0) ?? 1;
  return { first: toMicros(firstText) ?? Number.NaN, last, unit };
}

/** `first` is NaN, which fails every comparison, if only the last date is given. */
export function datesInHeaders(headers: Headers): Dates | undefined {
  return datesOf(headers.get('X-TAXII-Date-Added-First'), headers.get('X-TAXII-Date-Added-Last'));
}

/** The dates of a page of `count` objects, from the manifest of the same query. */
export function datesInManifest(records: unknown, count: number, lastId: unknown): Dates | undefined {
  const list = asList(records).map(asObject);
  const times = list.map((record) => toMicros(record.date_added) ?? Number.NaN);
  if (!times.every((time, at) => time >= (times[at - 1] ?? time))) return undefined;
  const last = list[count - 1]?.id === lastId ? list[count - 1] : list.find(({ id }) => id === lastId);
  return datesOf(list[0]?.date_added, last?.date_added);
}
