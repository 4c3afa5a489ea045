import { csvField } from '../../formats/csv/fields.ts';
import type { Sql } from '../../platform/db.ts';
import { STIX_ID } from '../v2/value-syntax.ts';
import type { BlocklistQuery } from './batches.ts';
import { entryOf } from './entries.ts';
import { type Indicator, indicatorsOf, valuesOf } from './indicators.ts';
import type { SeenTexts } from './seen-texts.ts';
import { sourceNames } from './sources.ts';

/** Some whole lines of a list. */
export interface Part {
  bytes: Uint8Array<ArrayBuffer>;
  listed: number;
  /** The values that were first met, and left out, in this part. */
  leftOut: number;
}

const CSV_HEADING = 'value,source,confidence,valid_until,indicator_id';
const MAX_CSV_ROWS_IN_PART = 5000;

function partOf(lines: string[], lineEnd: string, leftOut: number): Part {
  const text = lines.length > 0 ? lines.join(lineEnd) + lineEnd : '';
  return { bytes: new TextEncoder().encode(text), listed: lines.length, leftOut };
}

/** Each value once. */
export async function* textParts(sql: Sql, query: BlocklistQuery, seen: SeenTexts): AsyncGenerator<Part> {
  for await (const values of valuesOf(sql, query)) {
    const lines: string[] = [];
    let leftOut = 0;
    for (const value of values) {
      const entry = entryOf(query.kind, value);
      if (!seen.add(entry ?? value)) continue;
      if (entry) lines.push(entry);
      else leftOut++;
    }
    yield partOf(lines, '\n', leftOut);
  }
}

/** Another program's rows were never validated, so any property may be of any kind. */
function detailsOf({ object }: Indicator, names: Map<unknown, string>): string {
  const { created_by_ref: source, confidence, valid_until: until, id } = object;
  return [
    csvField(names.get(source) ?? (typeof source === 'string' && STIX_ID.test(source) ? source : '')),
    typeof confidence === 'number' ? confidence : '',
    typeof until === 'string' ? csvField(until) : '',
    csvField(String(id)),
  ].join();
}

/** A row for each value and indicator. */
export async function* csvParts(
  sql: Sql,
  query: BlocklistQuery,
  seenLeftOut: SeenTexts,
): AsyncGenerator<Part> {
  yield { ...partOf([CSV_HEADING], '\r\n', 0), listed: 0 };
  for await (const indicators of indicatorsOf(sql, query)) {
    const sources = indicators.map(({ object }) => object.created_by_ref);
    const names = await sourceNames(sql, query, sources);
    const rows: string[] = [];
    let leftOut = 0;
    for (const indicator of indicators) {
      const details = detailsOf(indicator, names);
      const entries = new Set<string>();
      for (const value of indicator.values) {
        const entry = entryOf(query.kind, value);
        if (entry) entries.add(entry);
        else if (seenLeftOut.add(value)) leftOut++;
      }
      for (const entry of entries) {
        if (rows.push(`${csvField(entry)},${details}`) === MAX_CSV_ROWS_IN_PART)
          yield partOf(rows.splice(0), '\r\n', 0);
      }
    }
    yield partOf(rows, '\r\n', leftOut);
  }
}
