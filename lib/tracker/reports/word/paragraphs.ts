import type { ParagraphStep } from './steps.ts';
import { find, isBlank, toXml, without } from './tree.ts';

/** XML cannot hold this character, so no text is mistaken for it. */
const EDGE = '\u0000';
const BOOKMARK = /<w:bookmark(?:Start|End)\s[^>]*>/g;

/** Lets paragraphs and tables travel among the runs of the paragraph that they will split. */
export function asBlock(xml: string): string {
  return EDGE + xml + EDGE;
}

/**
 * The runs around each block become paragraphs of their own, unless they are blank.
 * The first keeps a page break before it, and the last the end of a page section.
 */
export function finishParagraph(
  { open, properties, mayVanish }: ParagraphStep,
  content: string,
  write: (start: string, runs: string) => string,
): string {
  if (!mayVanish) return write(open + (properties ? toXml(properties) : ''), content);
  const pieces = content.split(EDGE);
  const pageBreak = find(properties, 'w:pageBreakBefore');
  const breaksPage = pageBreak && !['0', 'false', 'off'].includes(pageBreak.attributes.get('w:val') ?? '');
  return pieces
    .map((piece, at) => {
      if (at % 2 === 1) return piece;
      const [isFirst, isLast] = [at === 0, at === pieces.length - 1];
      const isNeeded = isLast ? find(properties, 'w:sectPr') : isFirst && breaksPage;
      if (!isNeeded && isBlank(piece)) return piece.match(BOOKMARK)?.join('') ?? '';
      const own =
        properties && without(properties, isFirst ? '' : 'w:pageBreakBefore', isLast ? '' : 'w:sectPr');
      return write((isFirst ? open : '<w:p>') + (own ? toXml(own) : ''), piece);
    })
    .join('');
}
