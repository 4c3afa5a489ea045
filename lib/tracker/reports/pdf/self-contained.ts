import { Refusal } from '../../../core/refusal.ts';
import { escapeAttribute } from '../../../formats/xml/characters.ts';
import { decodeXml } from '../../../formats/xml/decode.ts';
import { parseXml } from '../../../formats/xml/document.ts';
import { childrenNamed } from '../../../formats/xml/element.ts';
import type { Parts, PictureParts } from '../word/archive.ts';
import { CONTENT_TYPES, PACKAGE } from '../word/package.ts';
import { unlinkXml } from './unlinked-xml.ts';

// LibreOffice loads what a document links to, from the network or the server's disk, and not every version
// can be told not to. So it gets a copy that holds only the parts that are known to load nothing.

const XML_KINDS =
  /^(officeDocument|\w+-properties|styles|settings|numbering|fontTable|theme|themeOverride|header|footer|footnotes|endnotes|customXml|customXmlProps|chart|chartUserShapes|diagram\w+)$/;
/** PNG, JPEG, GIF, BMP, TIFF, WebP, WMF and EMF, in hexadecimal. */
const PICTURE =
  /^(89504e47|ffd8ff|47494638|424d|49492a00|4d4d002a|52494646.{8}57454250|d7cdc69a|0[12]000900|01000000.{72}20454d46)/;
const WEB_LINK = /^(https?:\/\/|mailto:|tel:|#)/i;

function isHarmless(kind: string, bytes: Uint8Array): boolean {
  const start = bytes.subarray(0, 512);
  if (kind === 'image')
    return PICTURE.test(Array.from(start, (byte) => byte.toString(16).padStart(2, '0')).join(''));
  // An embedded font's first bytes are scrambled, but its list of tables is not.
  return kind === 'font' && /hmtx.*maxp/s.test(String.fromCharCode(...start));
}

/** Undefined if the target is not a path inside the package. */
function resolve(from: string, target: string): string | undefined {
  if (/^\w+:|^\/\/|\\/.test(target)) return undefined;
  const steps = target.startsWith('/') ? [] : from.split('/').slice(0, -1);
  for (const step of target.split('/')) {
    if (step === '..' && steps.pop() === undefined) return undefined;
    if (!/^\.{0,2}$/.test(step)) steps.push(step);
  }
  return steps.join('/');
}

/** The same Word document, with no link to anything that would be loaded. Links to web pages stay. */
export function selfContained(given: Parts, pictures?: PictureParts): Parts {
  const byLowerCase = new Map([...given.keys()].map((path) => [path.toLowerCase(), path]));
  const kept: Parts = new Map();
  const read = (path: string): string => decodeXml(given.get(path) as Uint8Array, path);
  const write = (path: string, xml: string): unknown =>
    kept.set(path, new TextEncoder().encode(`<?xml version="1.0" encoding="UTF-8"?>${xml}`));

  function keep(kind: string, path: string): boolean {
    if (kept.has(path)) return true;
    const bytes = given.get(path) as Uint8Array;
    if ((kind === 'image' && pictures?.has(path)) || isHarmless(kind, bytes)) kept.set(path, bytes);
    else if (XML_KINDS.test(kind)) {
      try {
        const part = unlinkXml(read(path));
        if (part) {
          write(path, part.xml);
          follow(path, part.mentioned);
        }
      } catch (error) {
        // A damaged part of a template that Word does without, such as its theme.
        if (!(error instanceof Refusal) || kind === 'officeDocument') throw error;
      }
    }
    return kept.has(path);
  }

  function follow(from: string, mentioned: Set<string>): void {
    const path = from.replace(/[^/]*$/, (name) => `_rels/${name}.rels`);
    if (!given.has(path)) return;
    const relations = childrenNamed(parseXml(read(path)), 'Relationship').map(({ attributes }) => {
      const [id = '', type = '', target = '', mode] = ['Id', 'Type', 'Target', 'TargetMode'].map((name) =>
        attributes.get(name),
      );
      const kind = type.slice(type.lastIndexOf('/') + 1);
      const relation = (to: string, more = ''): string =>
        `<Relationship Id="${escapeAttribute(id)}" Type="${escapeAttribute(type)}" Target="${escapeAttribute(to)}"${more}/>`;
      // A picture could name a hyperlink's relation as its source.
      if (kind === 'hyperlink')
        return WEB_LINK.test(target) && !mentioned.has(id) ? relation(target, ' TargetMode="External"') : '';
      const part = mode !== 'External' && byLowerCase.get(resolve(from, target)?.toLowerCase() ?? '');
      return part && keep(kind, part) ? relation(target) : '';
    });
    write(path, `<Relationships xmlns="${PACKAGE}/relationships">${relations.join('')}</Relationships>`);
  }

  kept.set(CONTENT_TYPES, given.get(CONTENT_TYPES) as Uint8Array);
  follow('', new Set());
  return kept;
}
