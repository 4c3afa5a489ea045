import { quote, Refusal } from '../../../core/refusal.ts';
import { parseXml } from '../../../formats/xml/document.ts';
import { MAX_TAGS } from '../tags/limits.ts';
import { readOwnWords } from '../words/own-words.ts';
import { type OwnWords, Words } from '../words/words.ts';
import { notWord, type Parts } from './archive.ts';
import { Compiler } from './compile.ts';
import { faulty } from './faults.ts';
import { headingStyle } from './markdown.ts';
import { DOCX_TYPE, MAIN, WORD_TYPE } from './markup.ts';
import { nestSections } from './nest.ts';
import { CONTENT_TYPES, WordPackage } from './package.ts';
import { readStores, type Store, unbindControls } from './properties.ts';
import { balanceBookmarks } from './repeats.ts';
import { acceptChanges, dropComments } from './revisions.ts';
import type { Step } from './steps.ts';
import { resolveStyles } from './styles.ts';
import { markTags } from './tags.ts';
import { type Element, parseTree } from './tree.ts';
import { Usage } from './usage.ts';

/** A part that holds text: the body, a header, a footer or the notes. */
interface Story {
  path: string;
  /** What messages call it. */
  place: string;
  xml: string;
  steps: Step[];
}

export interface Template {
  file: WordPackage;
  stories: Story[];
  stores: Store[];
  usage: Usage;
  /** The tags that it uses. */
  names: string[];
  words: Words;
  /** Those that it puts in place of the standard ones. */
  ownWords: OwnWords;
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
  dropComments(file);
  const [styles = '<styles/>'] = file.related('styles').map((path) => readPart(file, path));
  for (const path of file.related('numbering')) readPart(file, path);
  const { ids } = resolveStyles(styles);
  const headingStyles = [1, 2, 3, 4, 5, 6].map((level) => ids[headingStyle(level)]);

  const usage = new Usage();
  function compile(root: Element, place: string): Step[] {
    usage.tags += markTags(root, place, MAX_TAGS - usage.tags);
    unbindControls(root);
    nestSections(root);
    balanceBookmarks(root);
    return new Compiler(root, usage, headingStyles).compile();
  }
  function readStory(path: string, place: string): Story {
    const xml = readPart(file, path);
    const root = parseTree(xml);
    acceptChanges(file, path, xml, root);
    return { path, place, xml, steps: compile(root, place) };
  }
  const stories = [
    readStory(file.main, 'body'),
    ...['header', 'footer', 'footnotes', 'endnotes'].flatMap((place) =>
      file.related(place).map((path) => readStory(path, place)),
    ),
  ];
  if (usage.tags === 0) throw faulty('has no placeholder, such as {{client}} or {{findings}}');
  const own = readOwnWords(usage.wordLines);
  const stores = readStores(file, (xml) => compile(parseTree(xml), 'properties'));
  return {
    file,
    stories,
    stores,
    usage,
    names: [...usage.names],
    words: new Words(own),
    ownWords: own,
  };
}
