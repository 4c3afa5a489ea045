// Parapet stores some English of its own among a team's data. A report words that as it does the rest.
import type { Block, Inline } from '../../../formats/markdown/parse.ts';
import { standardWords, type WordKey } from '../words/standard.ts';
import type { Words } from '../words/words.ts';

function keysByText(prefix: string): Map<string, WordKey> {
  const keys = (Object.keys(standardWords) as WordKey[]).filter((key) => key.startsWith(prefix));
  return new Map(keys.map((key) => [standardWords[key], key]));
}

const PHASES = keysByText('phase.');
const IMPORTED = keysByText('imported.');
const CUT_LINE = `\n${standardWords['imported.cut']}`;

export function phaseName(name: string, words: Words): string {
  const key = PHASES.get(name);
  return key ? words.say(key) : name;
}

/** The labels and notices of imported evidence, each of which is a line of its own. */
export function rewordImported(block: Block, words: Words): Block {
  if (block.type === 'code')
    return { ...block, text: block.text.replace(CUT_LINE, () => `\n${words.say('imported.cut')}`) };
  if (block.type !== 'paragraph') return block;
  const children = block.children.map((inline, at, all): Inline => {
    const isLine = [all[at - 1], all[at + 1]].every((beside) => !beside || beside.type === 'break');
    const key = isLine && inline.type === 'text' && IMPORTED.get(inline.text);
    return key ? { type: 'text', text: words.say(key) } : inline;
  });
  return { ...block, children };
}
