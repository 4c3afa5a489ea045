// The values of custom fields, as commands take and show them.
import { quote } from '../../lib/core/refusal.ts';
import type { FieldValues } from '../../lib/tracker/operations/fields.ts';
import type { Input, Options } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { labelled, section } from './listing.ts';
import { readLongText } from './long-text.ts';

export const VALUE_OPTIONS: Options = {
  '--field <name=value>': 'A custom field, from "field list"; repeat for several',
  '--field-file <name=file>': 'The same from a file; - is standard input',
};

export const VALUE_FILTER_OPTION: Options = {
  '--field <name=value>': 'Only those with this custom field; also <, <=, > and >=, and name= for not set',
};

/** What a repeated option such as `--field name=value` was given. */
export function pairsOf(input: Input, option: string, form: string): [string, string][] {
  return input.all(option).map((typed): [string, string] => {
    const at = typed.indexOf('=');
    if (at < 1) throw new UsageError(`--${option} takes ${form}, not ${quote(typed)}`);
    return [typed.slice(0, at), typed.slice(at + 1)];
  });
}

/** A part of a body, which is empty if no custom field was given. The server checks the values. */
export async function customFieldsOf(input: Input): Promise<{ fields?: Record<string, string> }> {
  const [values, files] = [pairsOf(input, 'field', 'name=value'), pairsOf(input, 'field-file', 'name=file')];
  const names = [...values, ...files].map(([name]) => name);
  const repeated = names.find((name, at) => names.indexOf(name) < at);
  if (repeated) throw new UsageError(`The field ${quote(repeated)} may be given only once`);
  for (const [name, file] of files) values.push([name, await readLongText(file, `--field ${name}=`)]);
  return values.length > 0 ? { fields: Object.fromEntries(values) } : {};
}

/** `files` are what the command's other options read. */
export function requireOneStandardInput(input: Input, files: (string | undefined)[]): void {
  const all = [...files, ...pairsOf(input, 'field-file', 'name=file').map(([, file]) => file)];
  if (all.filter((file) => file === '-').length > 1) throw new UsageError('- may be given only once');
}

export function describeValues(values: FieldValues): string[] {
  return section('Fields', labelled(values));
}
