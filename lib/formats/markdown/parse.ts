import MarkdownIt from 'markdown-it';

export type Inline =
  | { type: 'text' | 'code'; text: string }
  | { type: 'break' }
  | { type: 'strong' | 'emphasis' | 'strike'; children: Inline[] }
  /** Always http, https or mailto. An image on another host is a link too. */
  | { type: 'link'; href: string; children: Inline[] }
  /** `![caption](attachment:ID)` */
  | { type: 'attachment'; id: number; caption: string };

export interface Cell {
  align?: 'left' | 'center' | 'right';
  children: Inline[];
}

export type Block =
  | { type: 'paragraph'; children: Inline[] }
  | { type: 'heading'; level: number; children: Inline[] }
  | { type: 'code'; text: string; language: string }
  | { type: 'quote'; children: Block[] }
  /** A numbered list has a `start`. */
  | { type: 'list'; start?: number; items: Block[][] }
  | { type: 'table'; head: Cell[]; rows: Cell[][] }
  | { type: 'rule' };

const WEB_OR_MAIL = /^(https?:\/\/|mailto:)/i;
const ATTACHMENT = /^attachment:([1-9]\d{0,14})$/;
const MAX_DEPTH = 40;
/** Bounds the output, because each short reference link repeats its whole URL. */
const MAX_LINK_LENGTH = 2000;
const MAX_LINK_CHARACTERS_PER_CHARACTER = 5;
const SPARE_LINK_CHARACTERS = 1000;
/** Short rows are filled up with empty cells, so a few characters could make millions of them. */
const MAX_TOKENS_PER_CHARACTER = 4;
const SPARE_TOKENS = 3000;

function createParser(): InstanceType<typeof MarkdownIt> {
  const created = new MarkdownIt({ html: false, linkify: true, breaks: true });
  created.validateLink = (url: string): boolean =>
    url.length <= MAX_LINK_LENGTH && (WEB_OR_MAIL.test(url) || ATTACHMENT.test(url));
  // Host names are everywhere in findings, and are not links.
  created.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
  return created;
}

const parserWithoutTables = createParser().disable('table');
const parser = createParser();

type Token = ReturnType<typeof parser.parse>[number];

class TooManyCells extends Error {}

function requireFewCells({ tokens, src }: { tokens: Token[]; src: string }): false {
  if (tokens.length > src.length * MAX_TOKENS_PER_CHARACTER + SPARE_TOKENS) throw new TooManyCells();
  return false;
}
parser.block.ruler.before('table', 'cells', requireFewCells);
parser.core.ruler.after('block', 'cells', requireFewCells);

/** Once the addresses are out of all proportion to the text, links keep only their words. */
function limitLinks({ tokens, src }: { tokens: Token[]; src: string }): void {
  let left = src.length * MAX_LINK_CHARACTERS_PER_CHARACTER + SPARE_LINK_CHARACTERS;
  for (const { children } of tokens)
    for (const token of children ?? []) {
      const name = token.type === 'image' ? 'src' : 'href';
      const address = attribute(token, name);
      if (!WEB_OR_MAIL.test(address)) continue;
      left -= address.length;
      if (left < 0) token.attrSet(name, '');
    }
}
for (const each of [parser, parserWithoutTables]) each.core.ruler.push('links', limitLinks);

function tokensOf(text: string): Token[] {
  try {
    return parser.parse(text, {});
  } catch (error) {
    if (error instanceof TooManyCells) return parserWithoutTables.parse(text, {});
    throw error;
  }
}

interface Branch {
  token: Token;
  children: Branch[];
}

/** Markup deeper than MAX_DEPTH is flattened to its text, so that callers can recurse safely. */
function nest(tokens: Token[]): Branch[] {
  const levels: Branch[][] = [[]];
  for (const token of tokens) {
    if (token.nesting === -1) {
      levels.pop();
      continue;
    }
    const siblings = levels.at(-1) ?? [];
    const branch: Branch = { token, children: [] };
    if (token.nesting === 1 && levels.length > MAX_DEPTH) {
      levels.push(siblings);
      continue;
    }
    siblings.push(branch);
    if (token.nesting === 1) levels.push(branch.children);
  }
  return levels[0] ?? [];
}

function attribute(token: Token, name: string): string {
  return String(token.attrGet(name) ?? '');
}

function imageOf(token: Token): Inline {
  const href = attribute(token, 'src');
  const caption = (token.children ?? []).map(({ content }) => content).join('');
  const id = ATTACHMENT.exec(href)?.[1];
  if (id) return { type: 'attachment', id: Number(id), caption };
  if (!WEB_OR_MAIL.test(href)) return { type: 'text', text: caption };
  return { type: 'link', href, children: [{ type: 'text', text: caption || href }] };
}

function inlinesOf(branches: Branch[]): Inline[] {
  return branches.flatMap(({ token, children }): Inline | Inline[] => {
    switch (token.type) {
      case 'inline':
        return inlinesOf(nest(token.children ?? []));
      case 'code_inline':
        return { type: 'code', text: token.content };
      case 'softbreak':
      case 'hardbreak':
        return { type: 'break' };
      case 'strong_open':
        return { type: 'strong', children: inlinesOf(children) };
      case 'em_open':
        return { type: 'emphasis', children: inlinesOf(children) };
      case 's_open':
        return { type: 'strike', children: inlinesOf(children) };
      case 'image':
        return imageOf(token);
      case 'link_open': {
        const href = attribute(token, 'href');
        const content = inlinesOf(children);
        return WEB_OR_MAIL.test(href) ? { type: 'link', href, children: content } : content;
      }
      default:
        return token.content ? { type: 'text', text: token.content } : [];
    }
  });
}

function cellOf({ token, children }: Branch): Cell {
  const align = /left|center|right/.exec(attribute(token, 'style'))?.[0] as Cell['align'];
  return { ...(align && { align }), children: inlinesOf(children) };
}

function blockOf(branch: Branch): Block {
  const { token, children } = branch;
  const items = (): Block[][] => children.map((item) => item.children.map(blockOf));
  switch (token.type) {
    case 'heading_open':
      return { type: 'heading', level: Number(token.tag.slice(1)), children: inlinesOf(children) };
    case 'fence':
    case 'code_block':
      return { type: 'code', text: token.content.replace(/\n$/, ''), language: token.info.trim() };
    case 'blockquote_open':
      return { type: 'quote', children: children.map(blockOf) };
    case 'bullet_list_open':
      return { type: 'list', items: items() };
    case 'ordered_list_open':
      return { type: 'list', start: Number(attribute(token, 'start') || 1), items: items() };
    case 'table_open': {
      const [head = [], ...rows] = children.flatMap((part) =>
        part.children.map((row) => row.children.map(cellOf)),
      );
      return { type: 'table', head, rows };
    }
    case 'hr':
      return { type: 'rule' };
    default:
      return { type: 'paragraph', children: inlinesOf(token.type === 'inline' ? [branch] : children) };
  }
}

/** HTML stays text, and a single newline is a break. */
export function parseMarkdown(text: string): Block[] {
  return nest(tokensOf(text.replace(/^\uFEFF/, ''))).map(blockOf);
}
