// Cuts a request, a response or a tool's output down to the parts that show a match.
import { replaceForbidden } from '../../../formats/xml/characters.ts';

const GAP = '…';
const MAX_MATCHES = 20;
const MAX_WINDOWS = 3;
/** A match is looked for by its start, since a tool may have cut or wrapped the rest. */
const MATCH_LENGTH = 60;
const SHORTEST_MATCH = 3;
/** Of a line that is cut, enough to keep a header's name. */
const LINE_START_LENGTH = 30;

type Range = [start: number, end: number];

/** Where each match is first found, in the order given. */
export function placesOf(text: string, matches: string[]): Range[] {
  return matches.slice(0, MAX_MATCHES).flatMap((match): Range[] => {
    const wanted = match.trim().slice(0, MATCH_LENGTH);
    const at = wanted.length < SHORTEST_MATCH ? -1 : text.indexOf(wanted);
    return at < 0 ? [] : [[at, at + wanted.length]];
  });
}

/** Whole lines where they fit. Otherwise it starts at a separator, so that no value loses its name. */
function widen(text: string, [start, end]: Range, margin: number): Range {
  const from = Math.max(0, start - margin);
  const before = text.slice(from, start);
  const boundary = [/(?<=\n)/, /(?<=[&;,{])|</].map((mark) => before.search(mark)).find((at) => at >= 0);
  const lineEnd = text.slice(end, end + margin + 1).lastIndexOf('\n');
  const isLast = end + margin >= text.length;
  return [
    from === 0 ? 0 : from + (boundary ?? 0),
    lineEnd < margin / 2 || isLast ? end + margin : end + lineEnd,
  ];
}

function gapBetween(text: string, end: number, start: number): string {
  const lineStart = text.lastIndexOf('\n', start - 1) + 1;
  if (lineStart <= end) return ` ${GAP} `;
  const cutLine = text[end] === '\n' ? '' : ` ${GAP}`;
  const name =
    /^[\w-]+: /.exec(text.slice(lineStart, Math.min(start, lineStart + LINE_START_LENGTH)))?.[0] ?? '';
  return lineStart === start ? `${cutLine}\n${GAP}\n` : `${cutLine}\n${name}${GAP} `;
}

/** The first `headLength` characters, and about `length` more around the places. */
export function around(text: string, places: Range[], headLength: number, length: number): string {
  const chosen = places.slice(0, MAX_WINDOWS);
  const margin = Math.floor(length / 2 / chosen.length);
  const windows = chosen.map((place) => widen(text, place, margin)).sort(([one], [other]) => one - other);
  let [kept, at] = [text.slice(0, headLength), headLength];
  for (const [start, end] of windows) {
    if (end <= at) continue;
    kept += start > at + 1 ? gapBetween(text, at, start) + text.slice(start, end) : text.slice(at, end);
    at = end;
  }
  const rest = text[at] === '\n' ? `\n${GAP}` : ` ${GAP}`;
  return replaceForbidden(at < text.length ? kept + rest : kept);
}
