import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { Input } from '../../cli/terminal/command.ts';
import type { ServiceChoice } from '../../lib/app.ts';
import {
  CONFIG_VARIABLE,
  type Environment,
  environmentAssignments,
  unknownVariables,
} from '../../lib/config/environment.ts';
import { fromText } from '../../lib/config/keys.ts';
import { type Assignment, layerSettings } from '../../lib/config/layers.ts';
import { awsAssignments } from '../../lib/config/s3.ts';
import type { Settings } from '../../lib/config/settings.ts';
import { fileAssignments } from '../../lib/config/toml.ts';
import { explain } from '../../lib/core/errors.ts';
import type { Logger } from '../../lib/platform/logger.ts';
import type { LevelledLogger } from '../adapters/logger.ts';

/** What a program hands to any of the server's commands. */
export interface CommandOptions extends ServiceChoice {
  settings: Settings;
  logger: LevelledLogger;
}

/** The flags that bear on the settings, by their long names. */
export type Flags = Record<string, string | undefined>;

/** Where a program looks for its file, and the defaults in which it differs from the schema. */
export interface SettingsProfile {
  usualFiles: string[];
  defaults: Assignment[];
}

export const parapetProfile: SettingsProfile = {
  usualFiles: ['parapet.toml', 'taxii.toml', 'config/taxii.toml'],
  defaults: [],
};

export const taxiiServerProfile: SettingsProfile = {
  usualFiles: ['taxii.toml', 'config/taxii.toml'],
  defaults: [{ key: 'bind_address', value: '0.0.0.0', source: 'taxii-server' }],
};

const KEY_BY_FLAG = {
  port: 'port',
  bind: 'bind_address',
  'data-dir': 'data_dir',
  'database-url': 'database.url',
};

export function flagsOf(input: Input): Flags {
  return Object.fromEntries(['config', ...Object.keys(KEY_BY_FLAG)].map((flag) => [flag, input.last(flag)]));
}

function flagAssignments(flags: Flags): Assignment[] {
  return Object.entries(KEY_BY_FLAG).flatMap(([flag, key]) => {
    const text = flags[flag];
    return text === undefined ? [] : [{ key, value: fromText(key, text), source: `--${flag}` }];
  });
}

async function readSettingsFile(
  named: string | undefined,
  { usualFiles }: SettingsProfile,
): Promise<Assignment[]> {
  const path = named ?? usualFiles.find((file) => existsSync(file));
  if (path === undefined) return [];
  return fileAssignments(await readFile(path).catch(explain(`cannot read the settings file ${path}`)), path);
}

/** Flags beat the environment, which beats the file, which beats the defaults. */
export async function loadSettings(
  flags: Flags,
  environment: Environment,
  logger: Logger,
  profile: SettingsProfile = parapetProfile,
): Promise<Settings> {
  const assignments = [
    ...profile.defaults,
    ...(await readSettingsFile(flags.config ?? (environment[CONFIG_VARIABLE] || undefined), profile)),
    ...environmentAssignments(environment),
    ...flagAssignments(flags),
  ];
  const settings = layerSettings([
    ...awsAssignments(layerSettings(assignments), environment),
    ...assignments,
  ]);
  for (const variable of unknownVariables(environment)) logger.warn('ignoring an unknown variable', variable);
  return settings;
}
