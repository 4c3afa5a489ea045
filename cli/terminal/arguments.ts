import { cac } from 'cac';
import { editDistance, nearest } from '../../lib/config/nearest.ts';
import { quote } from '../../lib/core/refusal.ts';
import { type Command, type CommandBody, Input, type Options } from './command.ts';
import { UsageError } from './failure.ts';
import type { Manual } from './help.ts';

export interface CommandLine<Client> {
  /** The words that name a command or a group. */
  words: string[];
  command: CommandBody<Client> | undefined;
  input: Input;
  globals: Input;
}

/** An operand or an option's value, and its position among the arguments. */
interface Value {
  text: string;
  at: number;
}

interface Parsed {
  operands: Value[];
  options: (Value & { name: string })[];
  /** The first mistake. It is not thrown, since the same arguments are tried against several commands. */
  mistake: UsageError | undefined;
}

/** Only a letter after the dashes makes an option, so `-` and `-5` are values. */
const OPTION = /^(--?[a-z][^=]*)(?:=(.*))?$/is;

/** `-c` and `--collection`, for `-c, --collection <name>`. */
function flagsIn(spelling: string): string[] {
  return spelling.replace(/ <.*/, '').split(', ');
}

function unknown(kind: string, name: string, known: string[]): UsageError {
  const guess = nearest(name, known) ?? '';
  const isClose = editDistance(name.slice(0, 100).toLowerCase(), guess) <= 2 || guess.startsWith(name);
  return new UsageError(`Unknown ${kind} ${quote(name)}${isClose ? `; did you mean ${guess}?` : ''}`);
}

/**
 * cac turns `007` into 7 and an empty value into 0, and has no setting against that. So it is given
 * each value's position, and the text is looked up afterwards. Each flag is given by cac's own name
 * for it, or `--dry-run` would take the next word and `-c a --collection b` would lose a value.
 */
function parse(args: string[], options: Options): Parsed {
  const cli = cac();
  // cac would give `--no-pdf` a default, which reads as if the option had been typed.
  cli.globalCommand.ignoreOptionDefaultValue();
  for (const [spelling, description] of Object.entries(options)) cli.option(spelling, description);
  const declared = cli.globalCommand.options;
  const refused: UsageError[] = [];
  const texts = [...args];
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const allFlags = Object.keys(options).flatMap(flagsIn);

  const words = args.map((word, at) => {
    const [, flag, attached] = (at < end && OPTION.exec(word)) || [];
    if (!flag) return at === end ? word : String(at);
    const option = declared.find(({ rawName }) => flagsIn(rawName).includes(flag));
    if (!option) refused.push(unknown('option', flag, allFlags));
    if (option?.isBoolean && attached !== undefined) refused.push(new UsageError(`${flag} takes no value`));
    texts[at] = attached ?? '';
    return `--${option?.name ?? 'unknown'}${option?.required && attached !== undefined ? `=${at}` : ''}`;
  });
  const parsed = cli.parse(['', '', ...words]);
  const valueAt = (at: unknown): Value => ({ text: texts[Number(at)] as string, at: Number(at) });

  const operands = [...parsed.args, ...parsed.options['--']].map(valueAt);
  const stray = operands.find(({ text, at }) => at < end && /^-./.test(text));
  if (stray) refused.push(unknown('option', stray.text, allFlags));
  const given = [...new Map(declared.map((option) => [option.name, option])).values()].flatMap((option) => {
    const flag = flagsIn(option.rawName).at(-1) as string;
    const values: unknown[] = [parsed.options[option.name] ?? []].flat();
    // This comes first, so that a password such as `-secret` is not printed as an unknown option.
    if (option.required && values.includes(true))
      refused.unshift(new UsageError(`${flag} needs a value; write ${flag}=VALUE if it starts with a dash`));
    return values.map((at) => ({
      name: flag.slice(2),
      ...(at === true ? { text: '', at: 0 } : valueAt(at)),
    }));
  });
  return { operands, options: given, mistake: refused[0] };
}

/** The words that can follow `words`. */
export function wordsAfter<Client>(words: string[], commands: Command<Client>[]): string[] {
  const names = commands.map(({ name }) => name.split(' '));
  const inGroup = names.filter((name) => words.every((word, at) => name[at] === word));
  return [...new Set(inGroup.flatMap((name) => name[words.length] ?? []))];
}

/** Options may stand anywhere. One that both the program and the command have is the command's after its name. */
export function readCommandLine<Client>(
  typed: string[],
  { commands, options: globalOptions = {}, defaultCommand }: Manual<Client>,
): CommandLine<Client> {
  const args = typed[0] === 'help' ? ['--help', ...typed.slice(1)] : typed;
  const parseWith = (options: Options = {}, end?: number): Parsed =>
    parse(args.slice(0, end), { ...options, ...globalOptions });

  // cac matches only a command of one word, and which words are operands depends on the command's options.
  const named = commands.find(({ name, options }) =>
    name
      .split(' ')
      .every((word, at) => args.includes(word) && parseWith(options).operands[at]?.text === word),
  );
  const command = named ?? defaultCommand;
  // With no command, any command's option is accepted, so that the error is about the command.
  const ownOptions: Options = command
    ? { ...command.options }
    : Object.assign({}, ...commands.map(({ options }) => options));
  const { operands, options, mistake } = parseWith(ownOptions);

  const path = operands.splice(0, named?.name.split(' ').length ?? (commands.length && operands.length));
  const words = path.map(({ text }) => text);
  for (const [depth, { text, at }] of path.entries()) {
    const choices = wordsAfter(words.slice(0, depth), commands);
    if (!choices.includes(text)) throw parseWith(ownOptions, at).mistake ?? unknown('command', text, choices);
  }
  if (mistake) throw mistake;

  const has = (declared: Options, name: string): boolean =>
    Object.keys(declared).flatMap(flagsIn).includes(`--${name}`);
  const isGlobal = ({ name, at }: Parsed['options'][number]): boolean =>
    has(globalOptions, name) && !(has(ownOptions, name) && at > (path.at(-1)?.at ?? 0));
  const own = options.filter((option) => !isGlobal(option));
  const texts = operands.map(({ text }) => text);
  return { words, command, input: new Input(own, texts), globals: new Input(options.filter(isGlobal)) };
}

export function checkOperands(words: string[], given: string[], operands = ''): void {
  const wanted = operands.split(' ').filter(Boolean);
  const missing = wanted[given.length];
  if (missing?.startsWith('<')) throw new UsageError(`${words.join(' ')} needs ${missing}`);
  const extra = given[wanted.length];
  if (extra !== undefined && !operands.includes('...'))
    throw new UsageError(`Unexpected argument ${quote(extra)}`);
}
