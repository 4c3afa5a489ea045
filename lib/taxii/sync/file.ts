import type { z } from 'zod';
import { quote, Refusal } from '../../core/refusal.ts';
import { describe, formatPath } from '../../formats/input/parse.ts';
import { isJsonObject } from '../../formats/json/object.ts';
import { readYaml, type YamlFile } from '../../formats/yaml/read.ts';
import { asRecord } from '../v1/stored-json.ts';
import { syncSchema } from './schema.ts';

export const MAX_SYNC_BYTES = 1024 * 1024;
const MAX_REPORTED_FAULTS = 20;

export interface Fault {
  path: readonly PropertyKey[];
  /** Follows the path in the error message, such as "is required". */
  cause: string;
}

export type SyncFile = z.output<typeof syncSchema> & {
  /** Whether the file is recognisably OpenTAXII's, whose defaults differ. */
  isOpenTaxii: boolean;
  lineOf: YamlFile['lineOf'];
};

export function refusalFor(faults: readonly Fault[], { lineOf }: Pick<YamlFile, 'lineOf'>): Refusal {
  const lines = faults
    .slice(0, MAX_REPORTED_FAULTS)
    .map(({ path, cause }) => `line ${lineOf(path)}: ${formatPath(path) || 'the file'} ${cause}`);
  if (faults.length > lines.length) lines.push(`and ${faults.length - lines.length} more`);
  return new Refusal('invalid', `Nothing was changed. The sync file has faults:\n${lines.join('\n')}`);
}

function faultsOf(issue: z.core.$ZodIssue, document: unknown): Fault[] {
  const { path, message } = issue;
  if (issue.code !== 'unrecognized_keys') return [{ path, cause: message }];
  const holder = path.reduce((value, key) => (value as Record<PropertyKey, unknown>)[key], document);
  const accepted = message.slice(message.lastIndexOf('(accepted:'));
  return issue.keys.map((key) => {
    // A missing space or a stray comma turns a password, or a piece of one, into a key.
    const mayBeSecret =
      !/^[\w-]{1,80}$/.test(key) || (path[0] === 'accounts' && asRecord(holder)[key] === null);
    return mayBeSecret
      ? { path, cause: `has an unknown key ${accepted}` }
      : { path: [...path, key], cause: `is an unknown key ${accepted}` };
  });
}

function hasOpenTaxiiShape({ services, collections }: Record<string, unknown>): boolean {
  const entries = (list: unknown): Record<string, unknown>[] =>
    Array.isArray(list) ? list.map(asRecord) : [];
  if (entries(services).length > 0) return entries(services).every((service) => 'address' in service);
  return entries(collections).some(
    ({ supported_content: content }) => Array.isArray(content) && typeof content[0] === 'string',
  );
}

/** Checks all that can be checked without the database. */
export function readSyncFile(bytes: Uint8Array, charset?: string): SyncFile {
  const { value, lineOf } = readYaml(bytes, 'The sync file', MAX_SYNC_BYTES, { charset });
  if (!isJsonObject(value)) {
    const cause =
      value === null ? 'is empty' : 'must be a map with the keys services, collections or accounts';
    throw refusalFor([{ path: [], cause }], { lineOf });
  }
  // Keys that start with x- are a place to define anchors.
  const document = Object.fromEntries(Object.entries(value).filter(([key]) => !key.startsWith('x-')));
  const { data, error } = syncSchema.safeParse(document, { error: describe });
  if (error) {
    const faults = error.issues.flatMap((issue) => faultsOf(issue, document));
    throw refusalFor(faults, { lineOf });
  }
  return { ...data, isOpenTaxii: hasOpenTaxiiShape(document), lineOf };
}

/** A fault for each entry whose `key` an earlier entry of the list has. */
export function repeats<Key extends string>(list: string, entries: Record<Key, string>[], key: Key): Fault[] {
  const firstAt = new Map<string, number>();
  return entries.flatMap((entry, index) => {
    const first = firstAt.get(entry[key]);
    if (first === undefined) firstAt.set(entry[key], index);
    return first === undefined
      ? []
      : { path: [list, index, key], cause: `${quote(entry[key])} is already used by ${list}[${first}]` };
  });
}
