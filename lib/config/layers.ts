import { z } from 'zod';
import { quote } from '../core/refusal.ts';
import { parseInput } from '../formats/input/parse.ts';
import { settingKeys } from './keys.ts';
import { nearest } from './nearest.ts';
import { parseSettings, type Settings } from './settings.ts';

/** One value for one dotted key, with the file, variable or flag that it came from. */
export interface Assignment {
  key: string;
  value: unknown;
  source: string;
}

function check({ key, value, source }: Assignment): void {
  const schema = settingKeys.get(key);
  try {
    if (!schema)
      throw new Error(`unknown setting ${quote(key)}; did you mean "${nearest(key, settingKeys.keys())}"?`);
    parseInput(z.object({ [key]: schema }), { [key]: value }, 'setting');
  } catch (error) {
    throw new Error(`${source}: ${(error as Error).message}`);
  }
}

/** Checks assignments and applies them to the defaults. Of two for one key, the later wins. */
export function layerSettings(assignments: readonly Assignment[]): Settings {
  const input: Record<string, unknown> = {};
  for (const assignment of new Map(assignments.map((each) => [each.key, each])).values()) {
    check(assignment);
    const path = assignment.key.split('.');
    const name = path.pop() as string;
    let section = input;
    for (const part of path) {
      section[part] ??= {};
      section = section[part] as Record<string, unknown>;
    }
    section[name] = assignment.value;
  }
  return parseSettings(input);
}
