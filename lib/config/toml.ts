import { parse, TomlError } from 'smol-toml';
import { decodeText } from '../formats/text/encoding.ts';
import { settingKeys } from './keys.ts';
import type { Assignment } from './layers.ts';

function isTable(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

/** An empty table has no keys to check, so its own name is checked. */
function holdsSettings(table: object, key: string): boolean {
  return (
    Object.keys(table).length > 0 || [...settingKeys.keys()].some((known) => known.startsWith(`${key}.`))
  );
}

function flatten(table: object, prefix: string, source: string): Assignment[] {
  return Object.entries(table).flatMap(([name, value]) => {
    const key = prefix + name;
    return isTable(value) && !settingKeys.has(key) && holdsSettings(value, key)
      ? flatten(value, `${key}.`, source)
      : [{ key, value, source }];
  });
}

/** What a TOML file sets. */
export function fileAssignments(bytes: Uint8Array, path: string): Assignment[] {
  try {
    return flatten(parse(decodeText(bytes, path).replace(/\r\n?/g, '\n')), '', path);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // Below its first line, the parser's message quotes the file, secrets and all.
    const reason = error.message.replace(/^Invalid TOML document: |\n.*/gs, '');
    throw new Error(`${path} is not valid TOML at line ${error.line}, column ${error.column}: ${reason}`);
  }
}
