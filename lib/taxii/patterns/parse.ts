import { isTimestamp, type LiteralKind, PatternError, PatternTokens } from './tokens.ts';

export const MAX_PATTERN_LENGTH = 1024 * 1024;
export const MAX_PATTERN_DEPTH = 256;

const operators = [
  '=',
  '!=',
  '<',
  '<=',
  '>',
  '>=',
  'IN',
  'LIKE',
  'MATCHES',
  'ISSUBSET',
  'ISSUPERSET',
] as const;
type BinaryOperator = (typeof operators)[number];

const operatorBySpelling = new Map<string, BinaryOperator>([
  ...operators.map((operator) => [operator, operator] as const),
  ['==', '='],
  ['<>', '!='],
]);

/** A property name, or a place in a list. */
type PathStep = string | { index: number | '*' };

interface Literal {
  kind: LiteralKind;
  /** Without quotes, prefix and escapes. Numbers stay text, so that none is rounded. */
  text: string;
}

export interface Comparison {
  objectType: string;
  path: PathStep[];
  operator: BinaryOperator | 'EXISTS';
  negated: boolean;
  /** One value; any number for `IN`; none for `EXISTS`. */
  values: Literal[];
  /** If it holds, the whole pattern does: nothing else must hold too, and no qualifier narrows it. */
  alone: boolean;
}

function needOthers(found: Comparison[], start: number): void {
  for (let at = start; at < found.length; at++) (found[at] as Comparison).alone = false;
}

/** As in MISP's `dst_ref.type = 'ipv4-addr' AND dst_ref.value = '192.0.2.1'`, where the value implies the type. */
function areTypeAndValue(operands: Comparison[]): boolean {
  if (operands.length !== 2 || !operands.every(({ operator, negated }) => operator === '=' && !negated))
    return false;
  const [type = '', value] = operands
    .map(({ objectType, path }) => JSON.stringify([objectType, path]))
    .sort();
  return type.endsWith('_ref","type"]]') && value === type.replace(/type"]]$/, 'value"]]');
}

/** A file's SHA-256 settles its other hashes and its size, though not its name. */
function settlingHash(operands: Comparison[]): Comparison | undefined {
  const isOfContent = ({ objectType, path, operator, negated }: Comparison): boolean =>
    objectType === 'file' && operator === '=' && !negated && (path[0] === 'hashes' || path[0] === 'size');
  if (!operands.every(isOfContent)) return undefined;
  const hashes = operands.filter(({ path }) => /^sha[-_]?256$/i.test(String(path[1])));
  return hashes.length === 1 && hashes[0]?.alone ? hashes[0] : undefined;
}

function readObservation(tokens: PatternTokens, found: Comparison[], depth: number): void {
  const start = found.length;
  if (acceptGroup(tokens, depth)) {
    readObservations(tokens, found, depth + 1);
    tokens.expect(')', 'AND, OR, FOLLOWEDBY, a qualifier or ")"');
  } else {
    tokens.expect('[', '"[" or "("');
    readComparisons(tokens, found, depth);
    tokens.expect(']', 'AND, OR or "]"');
  }
  if (readQualifiers(tokens)) needOthers(found, start);
}

/** AND binds more tightly than OR, and OR more tightly than FOLLOWEDBY. */
function readObservations(tokens: PatternTokens, found: Comparison[], depth: number): void {
  const first = found.length;
  let isSequence = false;
  for (;;) {
    const start = found.length;
    let operands = 0;
    do {
      operands++;
      readObservation(tokens, found, depth);
    } while (tokens.accept('AND'));
    if (operands > 1) needOthers(found, start);
    if (tokens.accept('FOLLOWEDBY')) isSequence = true;
    else if (!tokens.accept('OR')) break;
  }
  if (isSequence) needOthers(found, first);
}

function readComparisons(tokens: PatternTokens, found: Comparison[], depth: number): void {
  do {
    const start = found.length;
    let operands = 0;
    do {
      operands++;
      if (acceptGroup(tokens, depth)) {
        readComparisons(tokens, found, depth + 1);
        tokens.expect(')', 'AND, OR or ")"');
      } else {
        found.push(readComparison(tokens));
      }
    } while (tokens.accept('AND'));
    if (operands > 1 && !areTypeAndValue(found.slice(start, start + 3))) {
      const hash = settlingHash(found.slice(start));
      needOthers(found, start);
      if (hash) hash.alone = true;
    }
  } while (tokens.accept('OR'));
}

function acceptGroup(tokens: PatternTokens, depth: number): boolean {
  const { start } = tokens;
  if (!tokens.accept('(')) return false;
  if (depth === MAX_PATTERN_DEPTH)
    throw new PatternError(`more than ${MAX_PATTERN_DEPTH} nested parentheses`, start);
  return true;
}

/** Whether they ask for more than one observation at any time. */
function readQualifiers(tokens: PatternTokens): boolean {
  for (let narrows = false; ; ) {
    if (tokens.accept('WITHIN')) {
      readAmount(tokens, tokens.kind === 'integer' || tokens.kind === 'float', 'a number of seconds');
      tokens.expect('SECONDS');
    } else if (tokens.accept('REPEATS')) {
      narrows ||= Number(tokens.text) !== 1;
      readAmount(tokens, tokens.kind === 'integer', 'a whole number of times');
      tokens.expect('TIMES');
    } else if (tokens.accept('START')) {
      narrows = true;
      readBound(tokens);
      tokens.expect('STOP');
      readBound(tokens);
    } else {
      return narrows;
    }
  }
}

function readAmount(tokens: PatternTokens, isRightKind: boolean, wanted: string): void {
  if (!isRightKind || tokens.text.startsWith('-')) tokens.fail(wanted);
  tokens.advance();
}

/** STIX 2.0 writes the bounds as plain strings. */
function readBound(tokens: PatternTokens): void {
  if (tokens.kind !== 'timestamp' && !(tokens.kind === 'string' && isTimestamp(tokens.text)))
    tokens.fail("a timestamp such as t'2024-01-02T03:04:05Z'");
  tokens.advance();
}

function readComparison(tokens: PatternTokens): Comparison {
  const negatedExistence = tokens.accept('NOT');
  if (negatedExistence) tokens.expect('EXISTS');
  const isExistence = negatedExistence || tokens.accept('EXISTS');

  if (tokens.kind !== 'word') tokens.fail('an object type');
  const objectType = tokens.advance();
  tokens.expect(':');
  const path = readPath(tokens);
  if (isExistence)
    return { objectType, path, operator: 'EXISTS', negated: negatedExistence, values: [], alone: true };

  const negated = tokens.accept('NOT');
  const operator = readOperator(tokens);
  const values = operator === 'IN' ? readSet(tokens) : [readOperand(tokens, operator)];
  return { objectType, path, operator, negated, values, alone: true };
}

function readPath(tokens: PatternTokens): PathStep[] {
  const path: PathStep[] = [];
  do {
    if (tokens.kind !== 'string' && (tokens.kind !== 'word' || tokens.text.includes('-')))
      tokens.fail('a property name (in single quotes if it has a hyphen)');
    path.push(tokens.advance());
    while (tokens.accept('[')) {
      path.push({ index: readIndex(tokens) });
      tokens.expect(']');
    }
  } while (tokens.accept('.'));
  return path;
}

function readIndex(tokens: PatternTokens): number | '*' {
  if (tokens.kind === 'integer') return Number(tokens.advance());
  tokens.expect('*', 'an index or "*"');
  return '*';
}

function readOperator(tokens: PatternTokens): BinaryOperator {
  const operator = operatorBySpelling.get(tokens.text);
  if (!operator || !tokens.accept(tokens.text)) tokens.fail('a comparison operator');
  return operator;
}

function readOperand(tokens: PatternTokens, operator: BinaryOperator): Literal {
  if (operator === '=' || operator === '!=') return readLiteral(tokens);
  const isOrdering = operator.startsWith('<') || operator.startsWith('>');
  if (isOrdering && tokens.kind === 'word') tokens.fail('a value that can be ordered');
  if (!isOrdering && tokens.kind !== 'string') tokens.fail('a string in single quotes');
  return readLiteral(tokens);
}

function readSet(tokens: PatternTokens): Literal[] {
  const values: Literal[] = [];
  tokens.expect('(');
  if (tokens.accept(')')) return values;
  do values.push(readLiteral(tokens));
  while (tokens.accept(','));
  tokens.expect(')', '"," or ")"');
  return values;
}

function readLiteral(tokens: PatternTokens): Literal {
  const { kind, text } = tokens;
  if (tokens.accept('true') || tokens.accept('false')) return { kind: 'boolean', text };
  if (kind === 'word' || kind === 'symbol' || kind === 'end') tokens.fail('a value');
  return { kind, text: tokens.advance() };
}

/** Checks a STIX 2.1 or 2.0 pattern and returns its comparisons in order. Throws `PatternError`. */
export function parsePattern(pattern: string): Comparison[] {
  if (pattern.length > MAX_PATTERN_LENGTH)
    throw new PatternError(`it passes the limit of ${MAX_PATTERN_LENGTH} characters`, MAX_PATTERN_LENGTH);
  const tokens = new PatternTokens(pattern);
  const found: Comparison[] = [];
  readObservations(tokens, found, 0);
  if (tokens.kind !== 'end') tokens.fail('AND, OR, FOLLOWEDBY, a qualifier or the end');
  return found;
}
