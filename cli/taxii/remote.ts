import process from 'node:process';
import { type ClientOptions, type Credentials, HttpClient } from '../../lib/client/http.ts';
import { createTaxiiClient, type TaxiiClient } from '../../lib/client/taxii.ts';
import type { Input, Options } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { askHidden } from '../terminal/password.ts';

export const SIGN_IN_OPTIONS: Options = {
  '--username <name>': 'Sign in as this TAXII account (SVC_USERNAME)',
  '--password <password>': 'Its password (SVC_PASSWORD, or a prompt)',
  '--token <token>': 'Sign in with a token instead (SVC_TOKEN)',
};

export async function credentialsOf(globals: Input): Promise<Credentials | undefined> {
  const { SVC_USERNAME, SVC_PASSWORD, SVC_TOKEN } = process.env;
  const typedName = globals.text('username');
  if (globals.flag('token') && typedName) throw new UsageError('Give --token or --username, not both');
  const token = globals.text('token') ?? (typedName ? undefined : SVC_TOKEN);
  if (token) return { token };
  const username = typedName ?? SVC_USERNAME;
  if (!username && globals.flag('password')) throw new UsageError('--password needs --username');
  if (!username) return undefined;
  let password = globals.text('password') ?? SVC_PASSWORD;
  if (!password && process.stdin.isTTY) [password] = await askHidden(`Password for ${username}: `);
  if (!password) throw new UsageError('Give the password to sign in with: --password or SVC_PASSWORD');
  return { username, password };
}

export interface Exchange extends TaxiiClient {
  /** As it was given, for `push` and `pull`, which work with other makers' servers too. */
  server: ClientOptions;
}

export function exchangeAt(server: ClientOptions): Exchange {
  return { ...createTaxiiClient(new HttpClient(server)), server };
}

/** A client of a running server, signed in as the options and variables say. */
export async function connectToExchange(url: string, globals: Input): Promise<Exchange> {
  return exchangeAt({ url, credentials: await credentialsOf(globals) });
}
