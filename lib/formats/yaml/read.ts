import {
  Composer,
  CST,
  type ErrorCode,
  isAlias,
  isMap,
  isScalar,
  Lexer,
  LineCounter,
  type ParsedNode,
  Parser,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { quote, Refusal, tooLarge } from '../../core/refusal.ts';
import { decodeText } from '../text/encoding.ts';

const MAX_DEPTH = 64;
/** With its aliases written out, a document may be this many times the size limit. */
const MAX_EXPANSION = 4;
/** Words, punctuation, spaces and line ends. Each takes up to a few hundred bytes of memory. */
const MAX_TOKENS = 1_000_000;
const QUOTE_ADVICE = 'put text that starts with a symbol, or holds ": " or " #", in single quotes';
const UNEXPECTED = `something unexpected stands here; ${QUOTE_ADVICE}`;

/** The library's own messages quote the source, which may be a password. */
const CAUSES: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: 'a backslash between double quotes starts an unknown escape; use single quotes',
  BAD_INDENT: 'the indentation is wrong, or a bracket is not closed',
  BLOCK_AS_IMPLICIT_KEY: `the indentation is wrong, or a line has two keys; ${QUOTE_ADVICE}`,
  MISSING_CHAR: 'a closing quote or bracket, a comma, a dash or a colon is missing',
  MULTILINE_IMPLICIT_KEY: 'a key lacks its colon and space',
  TAB_AS_INDENT: 'a tab is used to indent; use spaces',
};

export interface YamlFile {
  /** Maps, lists, null and, unless `typed`, every other scalar as text: only a schema knows what `007` is. */
  value: unknown;
  /** The line of the value at this path or, if there is none, of its nearest parent. */
  lineOf(path: readonly PropertyKey[]): number;
}

interface Built {
  value: unknown;
  /** How a number or a boolean was spelled, for use as a key. */
  spelling?: string;
  /** Roughly in characters, with aliases written out. */
  size: number;
  depth: number;
  children?: Map<PropertyKey, Child>;
}

type Child = Built & { offset: number };
type Refuse = (offset: number, cause: string) => never;

/** Blanks the backslashes after the first bad escape. One token can hold millions, each making an Error. */
function withOneBadEscapeAtMost(source: string): string {
  if (!source.includes('\\')) return source;
  let end = source.length;
  CST.resolveAsScalar({ type: 'double-quoted-scalar', offset: 0, indent: 0, source }, true, (offset) => {
    end = Math.min(end, offset + 1);
  });
  return source.slice(0, end) + source.slice(end).replaceAll('\\', ' ');
}

/** Stops at the depth limit, before the recursive stages that follow can run out of stack. */
function* tokensOf(text: string, lines: LineCounter, refuse: Refuse): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let tokens = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if (++tokens > MAX_TOKENS) refuse(parser.offset, `it has more than ${MAX_TOKENS} tokens`);
    const isDoubleQuoted = lexeme.startsWith('"') && parser.stack.at(-1)?.type !== 'block-scalar';
    for (const token of parser.next(isDoubleQuoted ? withOneBadEscapeAtMost(lexeme) : lexeme)) {
      yield token;
      if (token.type === 'error') return;
    }
    // The stack also holds the document and the scalar being read.
    if (parser.stack.length > MAX_DEPTH + 2)
      refuse(parser.offset, `it nests deeper than ${MAX_DEPTH} levels`);
  }
  yield* parser.end();
}

/**
 * The library cannot stop at the first fault, and makes an Error for each. `MAX_TOKENS` bounds their number,
 * and without stack traces a faulty document costs less than a valid one of its size.
 */
function withoutStackTraces(work: () => void): void {
  const limit = Reflect.get(Error, 'stackTraceLimit');
  Reflect.set(Error, 'stackTraceLimit', 0);
  try {
    work();
  } finally {
    Reflect.set(Error, 'stackTraceLimit', limit);
  }
}

/** Only JSON's spellings of numbers count, so `007` stays text, as does an id too long to be exact. */
function typedScalar(source: string): string | number | boolean {
  if (/^(true|false)$/i.test(source)) return source.toLowerCase() === 'true';
  const isNumber = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i.test(source);
  return isNumber && Math.abs(Number(source)) <= Number.MAX_SAFE_INTEGER ? Number(source) : source;
}

function buildTree(root: ParsedNode | null, maxSize: number, typed: boolean, refuse: Refuse): Built {
  const anchors = new Map<string, Built>();

  function container(node: YAMLMap.Parsed | YAMLSeq.Parsed): Built {
    const children = new Map<PropertyKey, Child>();
    const merged: Built[] = [];
    let [size, depth] = [1, 1];
    const measured = (child: ParsedNode | null, offset: number): Child => {
      const built = build(child);
      size += built.size;
      depth = Math.max(depth, built.depth + 1);
      if (size > maxSize) refuse(offset, `its aliases expand to more than ${maxSize} characters`);
      if (depth > MAX_DEPTH) refuse(offset, `it nests deeper than ${MAX_DEPTH} levels`);
      return { ...built, offset };
    };
    if (!isMap(node)) {
      for (const [index, item] of node.items.entries()) children.set(index, measured(item, item.range[0]));
      return { value: [...children.values()].map(({ value }) => value), size, depth, children };
    }
    for (const pair of node.items) {
      const offset = (pair.key ?? node).range[0];
      const { spelling, value: keyValue } = measured(pair.key, offset);
      const key = spelling ?? keyValue;
      if (typeof key !== 'string') refuse(offset, `a key must be text; ${QUOTE_ADVICE}`);
      // A key with no value may be a piece of a password, cut off by a comma.
      if (children.has(key))
        refuse(offset, `${pair.value ? `the key ${quote(key)}` : 'a key'} appears twice`);
      const child = measured(pair.value, offset);
      if (key !== '<<') children.set(key, child);
      else {
        for (const source of Array.isArray(child.value) ? (child.children?.values() ?? []) : [child]) {
          if (!source.children || Array.isArray(source.value)) refuse(offset, '<< can merge only maps');
          merged.push(source);
        }
      }
    }
    for (const source of merged) {
      for (const [key, child] of source.children ?? []) if (!children.has(key)) children.set(key, child);
    }
    const value = Object.fromEntries([...children].map(([key, child]) => [key, child.value]));
    return { value, size, depth, children };
  }

  function build(node: ParsedNode | null): Built {
    if (!node) return { value: null, size: 1, depth: 0 };
    const [offset] = node.range;
    if (isAlias(node)) {
      return anchors.get(node.source) ?? refuse(offset, `* names no earlier anchor; ${QUOTE_ADVICE}`);
    }
    if (node.tag && !/^tag:yaml\.org,2002:(str|int|float|bool|null|map|seq|timestamp)$/.test(node.tag)) {
      refuse(offset, `! starts an unsupported tag; ${QUOTE_ADVICE}`);
    }
    let built: Built;
    if (isScalar(node)) {
      const { source, type, tag } = node;
      const isPlain = type === 'PLAIN' && !tag?.endsWith(':str');
      const isNull = isPlain && /^(|~|null|Null|NULL)$/.test(source);
      built = { value: isNull ? null : source, size: source.length + 1, depth: 0 };
      if (typed && isPlain && !isNull) built = { ...built, value: typedScalar(source), spelling: source };
    } else built = container(node);
    if (node.anchor) anchors.set(node.anchor, built);
    return built;
  }

  return build(root);
}

/** Reads one YAML document. A refusal names `what` and the line, and quotes no value. */
export function readYaml(
  bytes: Uint8Array,
  what: string,
  maxBytes: number,
  { typed = false, charset }: { typed?: boolean; charset?: string | undefined } = {},
): YamlFile {
  if (bytes.length > maxBytes) throw tooLarge(what, { bytes: maxBytes });
  const text = decodeText(bytes, what, charset).replace(/\r\n?/g, '\n');
  const lines = new LineCounter();
  const refuse: Refuse = (offset, cause) => {
    throw new Refusal(
      'invalid',
      `${what} cannot be read as YAML: line ${lines.linePos(offset).line}: ${cause}`,
    );
  };

  // The library's checks for repeated keys and aliases take quadratic time, so `buildTree` does both.
  const composer = new Composer({ schema: 'failsafe', uniqueKeys: false });
  const documents = composer.compose(tokensOf(text, lines, refuse), true, text.length);
  let root: Built | undefined;
  withoutStackTraces(() => {
    for (const { errors, contents, range } of documents) {
      if (errors[0]) refuse(errors[0].pos[0], CAUSES[errors[0].code] ?? UNEXPECTED);
      const built = buildTree(contents, maxBytes * MAX_EXPANSION, typed, refuse);
      if (built.value === null) continue;
      if (root) refuse(range[0], 'a second document starts here');
      root = built;
    }
  });

  return {
    value: root?.value ?? null,
    lineOf(path) {
      let [place, offset] = [root, 0];
      for (const key of path) {
        const child = place?.children?.get(key);
        [place, offset] = [child, child?.offset ?? offset];
      }
      return lines.linePos(offset).line;
    },
  };
}
