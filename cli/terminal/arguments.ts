import { cac } from 'cac';
import { parseAsTyped } from '../../lib/config/arguments.ts';
import { nearest } from '../../lib/config/nearest.ts';
import { quote } from '../../lib/core/refusal.ts';
import { type Command, Input, type Options } from './command.ts';
import { UsageError } from './failure.ts';

export interface CommandLine<Client> {
  /** The words that name a command or a group. */
  words: string[];
  command: Command<Client> | undefined;
  input: Input;
  globals: Input;
}

/** The options of the program, or of one command, and those of them that were typed. */
class Scope {
  readonly #cli = cac();
  readonly #typed: string[] = [];
  readonly known = new Map<string, { long: string; takesValue: boolean }>();

  constructor(options: Options = {}) {
    for (const [spelling, description] of Object.entries(options)) {
      this.#cli.option(spelling, description);
      const names = spelling.replace(/ <.*/, '').split(', ');
      for (const name of names)
        this.known.set(name, { long: names.at(-1) ?? name, takesValue: spelling.includes('<') });
    }
  }

  /** Joins an option to its value. cac alone drops `-`, and gives `--dry-run` the word after it. */
  take(name: string, attached: string | undefined, rest: string[]): void {
    const { long, takesValue } = this.known.get(name) ?? {};
    if (!takesValue && attached !== undefined) throw new UsageError(`${name} takes no value`);
    const value = attached ?? (takesValue && !/^--?[a-z]/i.test(rest[0] ?? '') ? rest.shift() : undefined);
    if (takesValue && value === undefined)
      throw new UsageError(`${name} needs a value; write ${long}=VALUE if it starts with a dash`);
    this.#typed.push(takesValue ? `${long}=${value}` : `${long}`);
  }

  parse(operands: string[]): Input {
    parseAsTyped(this.#cli, this.#typed);
    return new Input(operands, this.#cli.options);
  }
}

/** The words that can follow `words`. */
export function wordsAfter<Client>(words: string[], commands: Command<Client>[]): string[] {
  const names = commands.map(({ name }) => name.split(' '));
  const inGroup = names.filter((name) => words.every((word, at) => name[at] === word));
  return [...new Set(inGroup.flatMap((name) => name[words.length] ?? []))];
}

function unknown(kind: string, name: string, known: string[]): UsageError {
  return new UsageError(`Unknown ${kind} ${quote(name)}; did you mean ${nearest(name, known)}?`);
}

/** A global option may stand anywhere. After the command's name, its own option of that name wins. */
export function readCommandLine<Client>(
  args: string[],
  commands: Command<Client>[],
  globalOptions: Options,
): CommandLine<Client> {
  const global = new Scope(globalOptions);
  let own = new Scope();
  let command: Command<Client> | undefined;
  const words: string[] = [];
  const operands: string[] = [];
  const rest = [...args];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const [, name, attached] = /^(-[^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (word === '--') {
      operands.push(...rest.splice(0));
    } else if (name) {
      const scope = [own, global].find(({ known }) => known.has(name));
      if (!scope) throw unknown('option', name, [...own.known.keys(), ...global.known.keys()]);
      scope.take(name, attached, rest);
    } else if (command) {
      operands.push(word);
    } else if (word === 'help' && words.length === 0) {
      rest.unshift('--help');
    } else {
      const choices = wordsAfter(words, commands);
      if (!choices.includes(word)) throw unknown('command', word, choices);
      words.push(word);
      command = commands.find(({ name }) => name === words.join(' '));
      own = new Scope(command?.options);
    }
  }
  return { words, command, input: own.parse(operands), globals: global.parse([]) };
}

export function checkOperands<Client>({ name, operands = '' }: Command<Client>, given: string[]): void {
  const wanted = operands.split(' ').filter(Boolean);
  const missing = wanted[given.length];
  if (missing?.startsWith('<')) throw new UsageError(`${name} needs ${missing}`);
  const extra = given[wanted.length];
  if (extra !== undefined && !operands.includes('...'))
    throw new UsageError(`Unexpected argument ${quote(extra)}`);
}
