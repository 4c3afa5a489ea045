import { unescapeAttribute, unescapeText } from '../../../formats/xml/characters.ts';
import { XmlScanner } from '../../../formats/xml/scanner.ts';
import { applyEdits, type Edit } from '../word/edits.ts';
import { SET_ASIDE } from '../word/set-aside.ts';

// Names are compared without their prefix, which a template may choose freely.

/** Each of these loads another document, or a source of data. */
const DROPPED =
  /^(altChunk|subDoc|frameset|mailMerge|attachedTemplate|OLEObject|objectLink|objectEmbed|control|externalData|svgBlip)$/;
/** These fields need nothing outside the document. Any other keeps the text that it last showed. */
const LOCAL_FIELD =
  /^\s*(=|(PAGE|NUMPAGES|SECTION|SECTIONPAGES|PAGEREF|REF|NOTEREF|STYLEREF|SEQ|IF|DATE|TIME|SYMBOL|EQ|FORMTEXT|FORMCHECKBOX|FORMDROPDOWN)(\s|$)|HYPERLINK\s+(\\l\s|"?(https?|mailto|tel):))/i;
const FIELD_TEXT = /^(instrText|delInstrText|t|delText)$/;
const LINKS = /^(hyperlink|hlinkClick)$/;

interface Field {
  instruction: string;
  /** Its marks and its instruction, with any fields inside that. */
  pieces: Edit[];
  inResult: boolean;
  /** The field whose instruction this one is inside. */
  holder: Field | undefined;
}

export interface UnlinkedXml {
  xml: string;
  /** The values of attributes, and so the ids of relations, other than those of hyperlinks. */
  mentioned: Set<string>;
}

const local = (name: string): string => name.slice(name.indexOf(':') + 1);

function attribute({ attributes }: XmlScanner, name: string): string {
  return [...attributes]
    .flatMap(([key, value]) => (local(key) === name ? unescapeAttribute(value) : []))
    .join(' ');
}

/** Moves past the end of the element that has just opened. */
function skip(scanner: XmlScanner): Edit & { text: string } {
  const { start, depth } = scanner;
  let text = '';
  for (let token = scanner.next(); scanner.depth >= depth; token = scanner.next())
    if (token === 'text' || token === 'cdata')
      text += unescapeText(scanner.text.slice(scanner.start, scanner.end));
  return { start, end: scanner.end, text };
}

/** The start tag without the addresses that VML may give beside a relation. */
function withoutAddresses(scanner: XmlScanner): Edit | undefined {
  const { name, attributes, start, end, text } = scanner;
  const isAddress = (key: string): boolean => /(^|:)(src|href|althref)$/.test(key);
  if (![...attributes.keys()].some(isAddress)) return undefined;
  const kept = [...attributes].filter(([key]) => !isAddress(key));
  const written = kept.map(([key, value]) => ` ${key}="${value.replaceAll('"', '&quot;')}"`).join('');
  return { start, end, xml: `<${name}${written}${text[end - 2] === '/' ? '/' : ''}>` };
}

/** A part without what makes a word processor load something. Undefined for an SVG picture, which can too. */
export function unlinkXml(source: string): UnlinkedXml | undefined {
  const scanner = new XmlScanner(source, 'document');
  const mentioned = new Set<string>();
  const cuts: Edit[] = [];
  const fields: Field[] = [];
  const unwrapped: number[] = [];

  function endField({ instruction, pieces, holder }: Field): void {
    const target = LOCAL_FIELD.test(instruction) ? (holder?.pieces ?? []) : cuts;
    for (const piece of pieces) target.push(piece);
  }

  for (let token = scanner.next(); token !== 'end'; token = scanner.next()) {
    const { start, end, depth } = scanner;
    if (token === 'misc') cuts.push({ start, end });
    if (token === 'close' && unwrapped.at(-1) === depth + 1) {
      unwrapped.pop();
      cuts.push({ start, end });
    }
    if (token !== 'open') continue;
    const name = local(scanner.name);
    const field = fields.at(-1);
    const holder = field?.inResult ? field.holder : field;
    if (name === 'svg') return undefined;
    // What is set aside cannot be read here, so it may not be part of a field's instruction.
    if (DROPPED.test(name) || (holder && name.startsWith(SET_ASIDE))) cuts.push(skip(scanner));
    else if (name === 'fldChar') {
      const type = attribute(scanner, 'fldCharType');
      const mark = skip(scanner);
      if (type === 'begin') fields.push({ instruction: '', pieces: [mark], inResult: false, holder });
      else if (!field || !/^(separate|end)$/.test(type)) cuts.push(mark);
      else {
        field.pieces.push(mark);
        field.inResult = true;
        if (type === 'end') endField(fields.pop() as Field);
      }
    } else if (holder && FIELD_TEXT.test(name)) {
      const piece = skip(scanner);
      holder.instruction += piece.text;
      holder.pieces.push(piece);
    } else if (/instrText$/i.test(name)) cuts.push(skip(scanner));
    else if (name === 'fldSimple' && !LOCAL_FIELD.test(attribute(scanner, 'instr'))) {
      cuts.push({ start, end });
      unwrapped.push(depth);
    } else if (scanner.attributes.size > 0) {
      if (!LINKS.test(name))
        for (const value of scanner.attributes.values()) mentioned.add(unescapeAttribute(value));
      const cut = withoutAddresses(scanner);
      if (cut) cuts.push(cut);
    }
  }
  for (const { pieces } of fields) for (const piece of pieces) cuts.push(piece);
  return { xml: applyEdits(source, cuts), mentioned };
}
