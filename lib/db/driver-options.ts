import type postgres from 'postgres';
import { toInstant } from '../formats/text/timestamp.ts';

const OID = { int8: 20, date: 1082, timestamp: 1114, timestamptz: 1184 };

/**
 * Options that `lib` needs its `postgres` pool to be made with. Counts and ids arrive as numbers,
 * dates as `YYYY-MM-DD`, and timestamps as UTC text with their microseconds.
 */
export const driverOptions = {
  types: {
    count: { from: [OID.int8], parse: Number },
    day: { from: [OID.date], parse: (text: string): string => text },
    instant: {
      from: [OID.timestamp, OID.timestamptz],
      parse: (text: string): string => toInstant(text) ?? text,
    },
  },
  connection: { application_name: 'parapet', DateStyle: 'ISO' },
  onnotice: (): void => {},
} as unknown as postgres.Options<Record<string, never>>;
