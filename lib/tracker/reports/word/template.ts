import { nearest } from '../../../config/nearest.ts';
import { quote, Refusal } from '../../../core/refusal.ts';
import { parseXml } from '../../../formats/xml/document.ts';
import { Words } from '../words/words.ts';
import { notWord, type Parts } from './archive.ts';
import { DOCX_TYPE, MAIN, WORD_TYPE } from './markup.ts';
import { CONTENT_TYPES, WordPackage } from './package.ts';
import { type Paragraph, readParagraphs, type Span } from './paragraphs.ts';
import { blockPlaceholders, textPlaceholders } from './placeholders.ts';

const MAX_PLACEHOLDERS = 2000;
const PLACEHOLDER = /\{\{([^{}]*)(\}\})?/g;

/** Its span is in the paragraph's text. */
interface Placeholder extends Span {
  name: string;
}

/** A part that holds text: the body, a header, a footer or the notes. */
export interface Story {
  path: string;
  xml: string;
  paragraphs: (Paragraph & { placeholders: Placeholder[] })[];
}

export interface Template {
  file: WordPackage;
  stories: Story[];
  /** The placeholders that it uses. */
  names: string[];
  words: Words;
}

function faulty(cause: string): Refusal {
  return new Refusal('invalid', `The template ${cause}`);
}

function placeholdersIn({ text, isNested }: Paragraph, place: string): Placeholder[] {
  return Array.from(text.matchAll(PLACEHOLDER), ({ 0: whole, 1: typed = '', 2: closing, index }) => {
    const name = typed.trim().toLowerCase();
    const shown = quote(whole);
    if (!closing) throw faulty(`has an unclosed placeholder in its ${place}: ${shown}; end it with }}`);
    if (blockPlaceholders.includes(name)) {
      const advice = 'it needs a paragraph of its own in the body';
      if (place !== 'body') throw faulty(`has the block ${shown} in its ${place}; ${advice}`);
      if (isNested) throw faulty(`has the block ${shown} in a table or text box; ${advice}`);
      if (text.trim() !== whole) throw faulty(`has the block ${shown} among other text; ${advice}`);
    } else if (!textPlaceholders.has(name)) {
      const guess = nearest(name, [...textPlaceholders.keys(), ...blockPlaceholders]);
      throw faulty(`has an unknown placeholder in its ${place}: ${shown}; the nearest is {{${guess}}}`);
    }
    return { name, start: index, end: index + whole.length };
  });
}

/** Refuses a part that is not well-formed, or not written as Word and LibreOffice write it. */
function readPart(file: WordPackage, path: string): string {
  const xml = file.read(path);
  try {
    const { namespace } = parseXml(xml);
    if (path === CONTENT_TYPES || (namespace === MAIN && /<w:\w/.test(xml))) return xml;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw faulty(`is damaged in ${quote(path)}: ${error.message}`);
  }
  throw faulty('is in a dialect that cannot be filled, such as Strict Open XML; save it as a Word document');
}

function readStory(file: WordPackage, path: string, place: string): Story {
  const xml = readPart(file, path);
  const paragraphs = readParagraphs(xml).map((paragraph) => ({
    ...paragraph,
    placeholders: placeholdersIn(paragraph, place),
  }));
  return { path, xml, paragraphs };
}

function requireDocument(file: WordPackage): void {
  const types = readPart(file, CONTENT_TYPES).replace(`${WORD_TYPE}.template.main`, `${DOCX_TYPE}.main`);
  if (/macroEnabled\w*\.main/i.test(types) || [...file.parts.keys()].some((path) => /vbaProject/i.test(path)))
    throw faulty('holds macros; save it as a .docx, which has none');
  if (!types.includes(`${DOCX_TYPE}.main`)) throw notWord();
  file.write(CONTENT_TYPES, types);
}

/** Refuses whatever could not be filled later. */
export function readTemplate(parts: Parts): Template {
  const file = new WordPackage(parts);
  requireDocument(file);
  const stories = [
    readStory(file, file.main, 'body'),
    ...['header', 'footer', 'footnotes', 'endnotes'].flatMap((place) =>
      file.related(place).map((path) => readStory(file, path, place)),
    ),
  ];
  for (const path of [...file.related('styles'), ...file.related('numbering')]) readPart(file, path);

  const used = stories.flatMap(({ paragraphs }) =>
    paragraphs.flatMap(({ placeholders }) => placeholders.map(({ name }) => name)),
  );
  if (used.length === 0) throw faulty('has no placeholder, such as {{client}} or {{findings}}');
  if (used.length > MAX_PLACEHOLDERS) throw faulty(`has more than ${MAX_PLACEHOLDERS} placeholders`);
  const repeated = blockPlaceholders.find((name) => used.indexOf(name) !== used.lastIndexOf(name));
  if (repeated) throw faulty(`has the block {{${repeated}}} more than once`);
  return { file, stories, names: [...new Set(used)], words: new Words() };
}
