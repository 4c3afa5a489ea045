import type { Command, CommandBody, Options } from './command.ts';
import { align } from './table.ts';

export interface Manual<Client> {
  name: string;
  summary: string;
  /** Those that every command takes. */
  options?: Options;
  commands: Command<Client>[];
  /** Runs when no command is named. */
  defaultCommand?: CommandBody<Client>;
  /** Closing lines of the top page. */
  notes?: string[];
}

const MAX_GROUP_EXAMPLES = 6;

function section(title: string, lines: string[]): string[] {
  return lines.length > 0 ? ['', `${title}:`, ...lines.map((line) => `  ${line}`)] : [];
}

/** The help page of the program, of a group or of one command. */
export function helpFor<Client>(manual: Manual<Client>, words: string[]): string[] {
  const start = words.map((word) => `${word} `).join('');
  const members = manual.commands.filter(({ name }) => `${name} `.startsWith(start));
  const command = members.find(({ name }) => `${name} ` === start);
  const usageOf = ({ name, operands }: Command<Client>): string => [name, operands].join(' ').trim();
  const examples = (command ? [command] : members).flatMap(({ name, examples = [] }) =>
    (command ? examples : examples.slice(0, 1)).map((rest) => `${manual.name} ${name} ${rest}`.trim()),
  );
  const listed = members
    .filter((member) => member !== command)
    .map((member) => [usageOf(member), member.summary]);
  const { options = {} } = command ?? manual.defaultCommand ?? {};
  const placeholder = manual.defaultCommand ? '[command]' : '<command>';
  const usage = command ? usageOf(command) : members.length > 0 && start + placeholder;
  return [
    command?.summary ?? manual.summary,
    ...section('Usage', [[manual.name, usage, '[options]'].filter(Boolean).join(' ')]),
    ...section('Commands', align(listed)),
    ...section('Options', align(Object.entries(options))),
    ...section('Global options', align(Object.entries(manual.options ?? {}))),
    ...section('Examples', examples.slice(0, MAX_GROUP_EXAMPLES)),
    ...(words.length === 0 && manual.notes ? ['', ...manual.notes] : []),
  ];
}
