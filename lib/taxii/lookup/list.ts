import { Refusal } from '../../core/refusal.ts';
import { MAX_LIST_BYTES, MAX_LIST_LINES, MAX_LIST_VALUES } from './limits.ts';
import { isValue, isWorthReading, looksLikeValue, valueIn } from './words.ts';

const SEPARATORS = [',', ';', '|'];
const SEPARATOR = /[,;|]/;
const COMMENT = /^(?:#|\/\/).*|\s(?:#|\/\/)\s[^"\t,;|]{0,500}$/;
const INVISIBLE = /[\u00ad\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]/g;
/** As in `evil [.] example`. */
const SPACED_DEFANGING = / ?([[({]) ?(\.|dot|@|at) ?([\])}]) ?/gi;
const QUOTED = /"[^"]*"/g;
/** `](` is the middle of a Markdown link. */
const BETWEEN_WORDS = /-{1,2}>|[\s"“”„«»<>]+|\]\((?![.@])|'[,;]'/;

export interface ValueList {
  /** As they are written, each once. */
  values: string[];
  /** The lines without a value, and the words that look like one and are not. */
  skipped: { line: number; text: string }[];
}

interface Line {
  number: number;
  text: string;
  /** Without what stands in double quotes. */
  unquoted: string;
}

function linesOf(list: string): Line[] {
  const lines = list.trimEnd().split(/\r\n|[\n\r\u0085\u2028\u2029]/, MAX_LIST_LINES + 1);
  if (lines.length > MAX_LIST_LINES)
    throw new Refusal('invalid', `The list has more than ${MAX_LIST_LINES} lines; give it in parts`);
  return lines.flatMap((written, at) => {
    const text = written
      .replace(INVISIBLE, '')
      .trim()
      .replace(COMMENT, '')
      .replace(SPACED_DEFANGING, '$1$2$3');
    return /[\p{L}\p{N}]/u.test(text) ? { number: at + 1, text, unquoted: text.replace(QUOTED, '') } : [];
  });
}

/** A URL can hold a separator itself. Only the other lines tell whether one parts columns there. */
class Layout {
  /** How many lines are plainly a table's heading or row, by separator and number of cells, as in `;5`. */
  readonly #rows = new Map<string, number>();
  /** The list may be a table, though a line that starts with a URL or lacks a cell does not show it. */
  readonly mayBeTable: boolean = false;

  constructor(lines: Line[]) {
    for (const separator of SEPARATORS) {
      const rows = lines
        .map(({ unquoted }) => unquoted.split(separator))
        .filter((cells) => cells.length > 1 && !cells.every(isValue));
      this.mayBeTable ||= rows.length > 1 && rows.length >= lines.length / 2;
      for (const cells of rows) {
        const shape = separator + cells.length;
        if (!cells[0]?.includes('/') && !cells[1]?.startsWith(' '))
          this.#rows.set(shape, (this.#rows.get(shape) ?? 0) + 1);
      }
    }
  }

  /** The one that gives the line the commonest shape. A decimal comma gives a shape too, but seldom a wider one. */
  separatorOf({ unquoted }: Line): string | undefined {
    const [best] = SEPARATORS.map((separator) => {
      const width = unquoted.split(separator).length;
      return { separator, width, rows: this.#rows.get(separator + width) ?? 0 };
    }).sort((a, b) => b.rows - a.rows || b.width - a.width);
    return best?.rows ? best.separator : undefined;
  }
}

/** Cuts a word at its separators. Where a URL may go on past one, it gives both readings. */
function piecesOf(word: string, mayBeRow: boolean): string[] {
  const pieces = word.split(SEPARATOR).filter(Boolean);
  const slash = word.indexOf('/');
  const start = Math.max(...SEPARATORS.map((separator) => word.lastIndexOf(separator, slash))) + 1;
  const url = word.slice(start).replace(/[,;|]$/, '');
  if (slash < 0 || !SEPARATOR.test(url) || /^[^/]*\/\d+[,;|]/.test(url) || !isValue(url)) return pieces;
  const areValues = url.split(SEPARATOR).every((piece) => piece === '' || isValue(piece));
  if (areValues && !url.includes('?')) return pieces;
  return areValues || mayBeRow ? [...pieces, url] : [...word.slice(0, start).split(SEPARATOR), url];
}

function wordsOf(line: Line, layout: Layout): { word: string; standsAlone: boolean }[] {
  const separator = layout.separatorOf(line);
  const cells = line.text.split(/("[^"]*")|\t/).flatMap((part = '') => {
    if (!isWorthReading(part)) return [];
    if (part.startsWith('"')) return { text: part, mayBeRow: false };
    if (!separator) return { text: part, mayBeRow: layout.mayBeTable };
    return part
      .split(separator)
      .filter(isWorthReading)
      .map((text) => ({ text, mayBeRow: false }));
  });
  return cells.flatMap(({ text, mayBeRow }) => {
    const words = text.split(BETWEEN_WORDS).filter(Boolean);
    const standsAlone = words.length === 1 && !text.includes('](');
    return words.filter(isWorthReading).flatMap((each) =>
      piecesOf(each, mayBeRow)
        .filter(isWorthReading)
        .map((word) => ({ word, standsAlone })),
    );
  });
}

/** Finds the values in whatever a person pastes or saves: a plain list, a table or a piece of a report. */
export function readList(list: string): ValueList {
  if (list.length > MAX_LIST_BYTES)
    throw new Refusal('invalid', `The list is over ${MAX_LIST_BYTES} bytes; give it in parts`);
  const lines = linesOf(list);
  const layout = new Layout(lines);
  const values = new Set<string>();
  const skipped: ValueList['skipped'] = [];
  for (const line of lines) {
    const words = wordsOf(line, layout).map((each) => ({
      ...each,
      value: valueIn(each.word, each.standsAlone),
    }));
    if (words.some(({ value }) => value))
      for (const { word, value } of words) {
        if (value) values.add(value);
        else if (looksLikeValue(word)) skipped.push({ line: line.number, text: word });
      }
    else skipped.push({ line: line.number, text: line.text });
    if (values.size > MAX_LIST_VALUES)
      throw new Refusal('invalid', `The list has more than ${MAX_LIST_VALUES} values; give it in parts`);
  }
  return { values: [...values], skipped };
}
