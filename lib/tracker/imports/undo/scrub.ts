// Takes a scanner's evidence out of a text that may also hold a person's words.

/** Shorter lines occur in any text, and reveal nothing. */
const MIN_DISTINCTIVE_LENGTH = 8;

/** Longer than a word, as a cookie or a key is. */
const TOKEN = /[\w+/.-]{16,}/g;

/** A labelled code block, a bare one, or a paragraph. */
const BLOCK = /(?:^[^\n]*:\n\n)?^(`{3,})\n[\s\S]*?\n\1$|^.+(?:\n.+)*/gm;

export function blocksOf(text: string): string[] {
  return text.match(BLOCK) ?? [];
}

function linesOf(texts: Iterable<string>): Set<string> {
  return new Set([...texts].flatMap((text) => text.split('\n').map((line) => line.trim())));
}

function tidied(text: string): string | null {
  return (
    text
      .replace(/(?:^[^\n]*:\n\n)?^(`{3,})\n\s*\1$/gm, '')
      .replace(/\n{3,}/g, '\n\n')
      .trim() || null
  );
}

/** For evidence that a person edited: drops the scanner's lines, whole or cut, and masks what their own lines quote. */
export function withoutLines(text: string, evidence: string[]): string | null {
  const lines = linesOf(evidence);
  const distinctive = [...lines].filter((line) => line.length >= MIN_DISTINCTIVE_LENGTH);
  const quotable = [...distinctive, ...distinctive.flatMap((line) => line.match(TOKEN) ?? [])].sort(
    (a, b) => b.length - a.length,
  );
  const isTheirs = (line: string): boolean =>
    (lines.has(line) && /[^`\s]/.test(line)) ||
    (line.length >= MIN_DISTINCTIVE_LENGTH && distinctive.some((theirs) => theirs.includes(line)));
  const own = text.split('\n').filter((line) => !isTheirs(line.trim()));
  return tidied(quotable.reduce((rest, quote) => rest.replaceAll(quote, '[removed]'), own.join('\n')));
}

/** For a text that an import pasted into: drops these blocks, and their lines from a code block that was edited. */
export function withoutBlocks(text: string, blocks: Set<string>, others: Set<string>): string | null {
  const shared = linesOf(others);
  const theirs = new Set(
    [...linesOf(blocks)].filter((line) => line.length >= MIN_DISTINCTIVE_LENGTH && !shared.has(line)),
  );
  const rest = text.replace(BLOCK, (block) => {
    if (others.has(block)) return block;
    if (blocks.has(block)) return '';
    return block
      .split('\n')
      .filter((line) => !theirs.has(line.trim()))
      .join('\n');
  });
  return rest === text ? text : tidied(rest);
}
