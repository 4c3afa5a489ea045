import { readFileSync } from 'node:fs';
import { sharedData } from '../../support/public-data.ts';
import { type ServerOptions, useServer } from '../../support/server.ts';

const read = (file: string) => readFileSync(sharedData('opentaxii', file), 'utf8');

/** What the database that OpenTAXII wrote holds, and what it showed to each account. */
export const expected = JSON.parse(read('expected.json'));
export const recording = JSON.parse(read('exchanges.json'));

/** The exchange alone, on the database that OpenTAXII wrote. */
export function useInheritedServer({ seedSql = '', settings, env }: ServerOptions = {}) {
  return useServer({
    program: 'parapet',
    args: ['--only', 'taxii'],
    seedSql: `${read('legacy.sql')};\n${seedSql}`,
    settings: { auth: { secret: expected.auth_secret }, ...settings },
    env,
  });
}
