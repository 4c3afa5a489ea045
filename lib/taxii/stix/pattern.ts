import { isTimestamp, type LiteralKind, PatternError, PatternTokens } from './pattern-tokens.ts';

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
}

// Precedence decides only how operands group, which a flat list of comparisons does not record.
// So each level of the grammar is read as operands joined by any of its operators.

function readObservations(tokens: PatternTokens, found: Comparison[], depth: number): void {
  do {
    if (acceptGroup(tokens, depth)) {
      readObservations(tokens, found, depth + 1);
      tokens.expect(')', 'AND, OR, FOLLOWEDBY, a qualifier or ")"');
    } else {
      tokens.expect('[', '"[" or "("');
      readComparisons(tokens, found, depth);
      tokens.expect(']', 'AND, OR or "]"');
    }
    readQualifiers(tokens);
  } while (tokens.accept('AND') || tokens.accept('OR') || tokens.accept('FOLLOWEDBY'));
}

function readComparisons(tokens: PatternTokens, found: Comparison[], depth: number): void {
  do {
    if (acceptGroup(tokens, depth)) {
      readComparisons(tokens, found, depth + 1);
      tokens.expect(')', 'AND, OR or ")"');
    } else {
      found.push(readComparison(tokens));
    }
  } while (tokens.accept('AND') || tokens.accept('OR'));
}

function acceptGroup(tokens: PatternTokens, depth: number): boolean {
  const { start } = tokens;
  if (!tokens.accept('(')) return false;
  if (depth === MAX_PATTERN_DEPTH)
    throw new PatternError(`more than ${MAX_PATTERN_DEPTH} nested parentheses`, start);
  return true;
}

function readQualifiers(tokens: PatternTokens): void {
  for (;;) {
    if (tokens.accept('WITHIN')) {
      readAmount(tokens, tokens.kind === 'integer' || tokens.kind === 'float', 'a number of seconds');
      tokens.expect('SECONDS');
    } else if (tokens.accept('REPEATS')) {
      readAmount(tokens, tokens.kind === 'integer', 'a whole number of times');
      tokens.expect('TIMES');
    } else if (tokens.accept('START')) {
      readBound(tokens);
      tokens.expect('STOP');
      readBound(tokens);
    } else {
      return;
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
  if (isExistence) return { objectType, path, operator: 'EXISTS', negated: negatedExistence, values: [] };

  const negated = tokens.accept('NOT');
  const operator = readOperator(tokens);
  const values = operator === 'IN' ? readSet(tokens) : [readOperand(tokens, operator)];
  return { objectType, path, operator, negated, values };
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
