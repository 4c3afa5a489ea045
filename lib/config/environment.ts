import { fromText, settingKeys } from './keys.ts';
import type { Assignment } from './layers.ts';
import { nearest } from './nearest.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

const PREFIX = 'SVC_TAXII_';
export const CONFIG_VARIABLE = `${PREFIX}CONFIG`;

const shortNames: Record<string, string> = {
  'database.url': 'db_connection',
  'auth.token_ttl_secs': 'token_ttl_secs',
};

/** Each key has a full variable name and a short one. The short one comes later, and so wins. */
const keyByVariable = new Map(
  [...settingKeys.keys()].flatMap((key) =>
    [key, shortNames[key] ?? key.replace(/^taxii[12]\./, '')].map(
      (name) => [PREFIX + name.replaceAll('.', '_').toUpperCase(), key] as const,
    ),
  ),
);

/** What the environment sets. An empty variable counts as unset. */
export function environmentAssignments(environment: Environment): Assignment[] {
  return [...keyByVariable].flatMap(([source, key]) => {
    const text = environment[source];
    return text ? [{ key, value: fromText(key, text), source }] : [];
  });
}

/** Variables that look like ours and set nothing. Not an error, as other programs share the environment. */
export function unknownVariables(environment: Environment): { name: string; nearest: string | undefined }[] {
  const known = [...keyByVariable.keys(), CONFIG_VARIABLE];
  return Object.keys(environment)
    .filter((name) => name.startsWith(PREFIX) && environment[name] && !known.includes(name))
    .map((name) => ({ name, nearest: nearest(name, known) }));
}
