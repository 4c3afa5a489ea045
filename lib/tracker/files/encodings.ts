import { encodingOf } from '../../formats/text/encoding.ts';

/** How a text file is stored. UTF-16 always has a byte order mark. */
export const fileEncodings = ['utf-8', 'utf-8-bom', 'utf-16le', 'utf-16be'] as const;
export type FileEncoding = (typeof fileEncodings)[number];

const BYTE_ORDER_MARK = '\ufeff';

export function fileEncodingOf(bytes: Uint8Array): FileEncoding {
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return 'utf-8-bom';
  return encodingOf(bytes, 'The file') as FileEncoding;
}

export function encodeFile(text: string, encoding: FileEncoding): Blob {
  const marked = encoding === 'utf-8' ? text : BYTE_ORDER_MARK + text;
  if (encoding.startsWith('utf-8')) return new Blob([marked]);
  const units = new DataView(new ArrayBuffer(2 * marked.length));
  for (let at = 0; at < marked.length; at++)
    units.setUint16(2 * at, marked.charCodeAt(at), encoding === 'utf-16le');
  return new Blob([units.buffer]);
}
