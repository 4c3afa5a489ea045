import { nearest } from '../../../config/nearest.ts';
import { standardWords, type WordKey } from '../words/standard.ts';
import type { Definition, Scope } from './definition.ts';
import { engagementScope } from './engagement.ts';
import type { Report } from './report.ts';

export interface Position {
  index: number;
  length: number;
}

/** Every loop has these, just outside the names of its records. */
export const positionScope: Scope<Position> = {
  prefix: 'loop',
  names: {
    number: { text: ({ index }) => String(index + 1) },
    first: { isSet: ({ index }) => index === 0 },
    last: { isSet: ({ index, length }) => index === length - 1 },
  },
};

/** A name, and where its record is among those of the open scopes. */
export interface Reference {
  /** Without a scope's prefix. */
  name: string;
  definition: Definition;
  depth: number;
}

/** Each loop's scope, by the shortest way to it. */
export const loops = new Map<Scope, string[]>([[engagementScope, []]]);
for (const [scope, path] of loops)
  for (const [name, { list }] of Object.entries(scope.names))
    if (list && !loops.has(list.scope)) loops.set(list.scope, [...path, name]);

const blockNames = new Set(
  [...loops.keys()].flatMap(({ names }) => Object.keys(names).filter((name) => names[name]?.blocks)),
);
/** Those that need no values. */
const printableWords = (Object.keys(standardWords) as WordKey[]).filter(
  (key) => !standardWords[key].includes('{'),
);

/** Whether the name is a block in any scope. */
export function mayBeBlock(name: string): boolean {
  return (
    !name.startsWith('words.') &&
    (name.includes('fields.') || blockNames.has(name.slice(name.indexOf('.') + 1)))
  );
}

function definitionIn(scope: Scope, name: string): Definition | undefined {
  if (Object.hasOwn(scope.names, name)) return scope.names[name];
  return /^fields\.[^\s.]+$/.test(name) ? scope.customField?.(name.slice('fields.'.length)) : undefined;
}

/** `scopes` are the open ones, outermost first. */
export function lookUp(typed: string, scopes: Scope[]): Reference | undefined {
  const key = printableWords.find((each) => typed === `words.${each}`);
  if (key) return { name: typed, depth: 0, definition: { text: (_, { words }) => words.say(key) } };
  for (const [depth, scope] of [...scopes.entries()].reverse()) {
    const name = typed.startsWith(`${scope.prefix}.`) ? typed.slice(scope.prefix.length + 1) : typed;
    const definition = definitionIn(scope, name);
    if (definition) return { name, definition, depth };
  }
  return undefined;
}

/** What to tell someone whose name was not found. */
export function adviceFor(typed: string, sign: string, scopes: Scope[]): string {
  if (lookUp(typed, [positionScope])) return 'it belongs inside a loop';
  const homes = [...loops].filter(([scope]) => lookUp(typed, [scope]));
  if (homes.length > 0)
    return `it belongs inside ${homes.map(([, path]) => `{{#${path.at(-1)}}}`).join(' or ')}`;
  const known = typed.startsWith('words.')
    ? printableWords.map((key) => `words.${key}`)
    : scopes
        .toReversed()
        .flatMap(({ prefix, names }) =>
          Object.keys(names).map((name) => (typed.includes('.') ? `${prefix}.${name}` : name)),
        );
  const compared = scopes
    .flatMap(({ names }) => Object.entries(names))
    .findLast(([, { choices }]) => sign && choices?.includes(typed));
  if (compared) return `write {{${sign}${compared[0]} = ${typed}}}`;
  return `the nearest is {{${sign}${nearest(typed, sign ? [...known, 'words'] : known)}}}`;
}

/** Without letter case, and without the curled quotes and no-break spaces that Word puts in as one types. */
export function comparable(text: string): string {
  return text.normalize().replace(/[‘’‚]/g, "'").replace(/\s+/g, ' ').trim().toLowerCase();
}

/** Whether `{{#name}}` holds, or with `wanted` whether `{{#name = wanted}}` does. */
export function holds(definition: Definition, row: unknown, report: Report, wanted?: string[]): boolean {
  const { isSet, key, text, blocks } = definition;
  if (wanted) return wanted.includes(comparable((key ?? text)?.(row, report) ?? ''));
  if (isSet) return isSet(row, report);
  return Boolean(text ? text(row, report)?.trim() : blocks?.(row, report, 1)?.length);
}
