import { around, placesOf } from './around.ts';

const BLOCK_LENGTH = 400;
const FIRST_LINE_LENGTH = 200;
const PARAGRAPH_LENGTH = 1000;
/** No further part begins after this. */
const EXCERPT_LENGTH = 2000;
/** On the page, the shortest part takes the room of so many characters. */
const SHORTEST_PART = 150;
/** The labels under which the readers put what matched, the most telling first. */
const MATCH_LABELS = ['Evidence:', 'Extracted:', 'Attack:'];
const FIRST_LINE = /^(?:HTTP\/\d|[A-Z]{3,10} \S)/;
/** Burp names its match in prose: as an item of a list, or as a word that is no plain one, such as a payload. */
const NAMED_MATCH = /(?<=^- )[^`\n]+$|(?<!\S)(?=\S{8})[^\s`]*?[\d<=@'"][^\s`]*[^\s`.,]/gm;

/** A paragraph, or a code block with the paragraph that labels it. */
interface Part {
  text: string;
  fence?: string;
  label?: string;
}

function partsOf(markdown: string): Part[] {
  const parts: Part[] = [];
  let open: { lines: string[]; fence?: string; label?: string } = { lines: [] };
  const close = (): void => {
    const { lines, ...block } = open;
    if (lines.length > 0) parts.push({ ...block, text: lines.join('\n') });
    open = { lines: [] };
  };
  for (const line of markdown.split(/\r?\n/)) {
    const fence = /^(?:`{3,}(?=[^`]*$)|~{3,})/.exec(line)?.[0];
    if (open.fence ? line.trimEnd() === fence && fence.startsWith(open.fence) : line === '') close();
    else if (fence && !open.fence) {
      close();
      const last = parts.at(-1);
      open = {
        lines: [],
        fence,
        label: last?.text.endsWith(':') && !last.fence ? parts.pop()?.text : undefined,
      };
    } else open.lines.push(line);
  }
  close();
  return parts;
}

/** What the tool says that it matched. */
function matchesIn(parts: Part[]): string[] {
  const labelled = MATCH_LABELS.flatMap((wanted) =>
    parts.filter(({ label }) => label === wanted).flatMap(({ text }) => text.split('\n', 5)),
  );
  if (labelled.length > 0) return labelled;
  return parts
    .filter(({ fence }) => !fence)
    .flatMap(
      ({ text }) =>
        text
          .slice(0, PARAGRAPH_LENGTH)
          .replace(/\\(?=\W|_)/g, '')
          .match(NAMED_MATCH) ?? [],
    );
}

function cutBlock(whole: string, matches: string[]): string {
  const text = whole.replace(/\n(?:[ \t]*\n){2,}/g, '\n\n');
  if (text.length <= BLOCK_LENGTH + FIRST_LINE_LENGTH / 2) return text;
  const places = placesOf(text, matches);
  if (places.length === 0) return around(text, [[0, 0]], 0, 2 * BLOCK_LENGTH);
  const firstLine = FIRST_LINE.test(text) ? (text.split('\n', 1)[0] as string) : '';
  return around(text, places, Math.min(firstLine.length, FIRST_LINE_LENGTH), BLOCK_LENGTH).trimStart();
}

function isPicture({ text, fence }: Part): boolean {
  return !fence && text.includes('](attachment:');
}

function cutPart(part: Part, matches: string[]): string {
  const { text, fence, label } = part;
  if (fence) return `${label ? `${label}\n\n` : ''}${fence}\n${cutBlock(text, matches)}\n${fence}`;
  return text.length <= PARAGRAPH_LENGTH || isPicture(part)
    ? text
    : around(text, [[0, 0]], 0, 2 * PARAGRAPH_LENGTH);
}

/**
 * A place's evidence, cut to a few hundred characters of each code block around what matched, with the request
 * line and the status line. Pictures stay. Short evidence comes back as it is. Mask it first.
 */
export function excerptOf(evidence: string): string {
  const parts = partsOf(evidence);
  const matches = matchesIn(parts);
  const kept: string[] = [];
  let [length, isCut, isFull] = [0, false, false];
  for (const part of parts) {
    // A request keeps its response.
    if (length >= EXCERPT_LENGTH && !isFull && part.label !== 'Response:') {
      isFull = true;
      kept.push('…');
    }
    if (isFull && !isPicture(part)) continue;
    const text = cutPart(part, matches);
    isCut ||= !text.includes(part.text);
    length += Math.max(text.length, SHORTEST_PART);
    isFull ||= length >= 2 * EXCERPT_LENGTH;
    kept.push(text);
  }
  return isCut || isFull ? kept.join('\n\n') : evidence;
}
