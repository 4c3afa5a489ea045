import { partName } from '../../../archive/layout.ts';
import { type ArchiveEntry, entryText } from '../../../archive/tar.ts';
import { quote, Refusal, tooLarge } from '../../../core/refusal.ts';
import { parseInput } from '../../../formats/input/parse.ts';
import { parseJson } from '../../../formats/json/bounds.ts';
import type { Row } from '../tables/definition.ts';
import { type TableName, tableNames, tables } from '../tables/index.ts';

const MAX_PART_BYTES = 64 * 1024 * 1024;
const MAX_PART_ROWS = 5000;

export function wrongArchive(cause: string): Refusal {
  return new Refusal('invalid', `The archive was not imported: ${cause}`);
}

/** Says which row a refusal is about. */
export function mapRows<Given, Result>(part: string, rows: Given[], each: (row: Given) => Result): Result[] {
  return rows.map((row, at) => {
    try {
      return each(row);
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof SyntaxError)) throw error;
      const cause = error instanceof Refusal ? error.message : 'some JSON is wrong';
      throw wrongArchive(`line ${at + 1} of ${part} is damaged or altered (${cause})`);
    }
  });
}

/** Reads the part with this number, and checks each row against its table's columns. */
export async function readPart(
  entry: ArchiveEntry,
  number: number,
): Promise<{ table: TableName; rows: Row[] }> {
  const table = tableNames.find((name) => partName(name, number) === entry.name);
  if (!table) throw new Error(`${quote(entry.name)} is out of place`);
  if (entry.size > MAX_PART_BYTES) throw tooLarge(`The archive's ${entry.name}`, { bytes: MAX_PART_BYTES });
  const lines = (await entryText(entry, MAX_PART_BYTES)).split('\n', MAX_PART_ROWS + 2);
  if (lines.pop() !== '' || lines.length === 0 || lines.length > MAX_PART_ROWS)
    throw new Error(`${entry.name} must have 1 to ${MAX_PART_ROWS} whole lines`);
  const rows = mapRows(entry.name, lines, (line) =>
    parseInput(tables[table].row, parseJson(line, 'It'), 'field'),
  );
  return { table, rows };
}
