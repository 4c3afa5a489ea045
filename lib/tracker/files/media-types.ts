import { BYTES_TYPE } from './download.ts';

// Nothing that a browser could run: HTML, SVG, XML and scripts are plain bytes.
const typeByEnding = new Map([
  ['csv', 'text/csv'],
  ['gif', 'image/gif'],
  ['jpeg', 'image/jpeg'],
  ['jpg', 'image/jpeg'],
  ['log', 'text/plain'],
  ['md', 'text/markdown'],
  ['pdf', 'application/pdf'],
  ['png', 'image/png'],
  ['txt', 'text/plain'],
  ['webp', 'image/webp'],
  ['zip', 'application/zip'],
]);

export function mediaTypeOfName(name: string): string {
  return typeByEnding.get(/\.(\w+)$/.exec(name)?.[1]?.toLowerCase() ?? '') ?? BYTES_TYPE;
}
