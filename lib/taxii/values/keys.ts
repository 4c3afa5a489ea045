import crc32 from 'crc-32';
import { type Block, blockText, readBlock, widened } from './addresses.ts';
import { type Value, withoutScheme } from './value.ts';

// A key is a CRC-32, so the index is small and no query holds what was looked for. It only finds candidates.
// Keys are stored: a change here needs a migration that has the rows read again.

/** A block is filed under the next wider one whose prefix is a multiple of this, so a search tries few keys. */
const PREFIX_STEP = 4;

/** Spells the escapes in a URL in one way. */
export function withPlainEscapes(url: string): string {
  return url.replace(/%[\da-f]{2}/gi, (code) => {
    const character = String.fromCharCode(Number.parseInt(code.slice(1), 16));
    return /[\w.~-]/.test(character) ? character : code.toUpperCase();
  });
}

/** What all the spellings of a URL have in common. For a site's first page, that is its host. */
export function urlStem(url: string): string {
  return withPlainEscapes(withoutScheme(url)).replace(/^([^/]*?)(?::80|:443)?\/(.*)$/s, (_, host, rest) =>
    rest ? `${host}/${rest}` : host,
  );
}

function blockKey(block: Block, prefix: number): number {
  return crc32.str(blockText(widened(block, prefix - (prefix % PREFIX_STEP))));
}

/** The key under which a named value is filed. */
export function keyOf({ kind, text }: Value): number {
  const block = kind === 'ip' && text.includes('/') && readBlock(text);
  return block ? blockKey(block, block.prefix) : crc32.str(kind === 'url' ? urlStem(text) : text);
}

/** The keys of everything that a wanted value may find. */
export function keysToFind(value: Value): number[] {
  const block = value.kind === 'ip' && readBlock(value.text);
  if (!block) return [keyOf(value)];
  const steps = Math.floor(block.prefix / PREFIX_STEP) + 1;
  return Array.from({ length: steps }, (_, step) => blockKey(block, step * PREFIX_STEP));
}
