import process from 'node:process';
import type { CallOptions } from '../../lib/client/http.ts';
import type { TrackerClient } from '../../lib/client/tracker.ts';
import { quote } from '../../lib/core/refusal.ts';
import type { Command, Input } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { readWhole } from '../terminal/files.ts';
import type { Output } from '../terminal/output.ts';
import { etagOf, IF_MATCH_OPTION, ifMatchOf } from './etag.ts';
import { PROPOSED } from './outcome.ts';
import type { Workspace } from './workspace.ts';

const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'];
const MAX_BODY_BYTES = 64 * 1024 * 1024;
const PAGE_SIZE = 500;
const CURRENT_PENTEST = '{pentest_id}';

function pairsOf(input: Input, option: string, parse: (text: string) => unknown): [string, unknown][] {
  return input.all(option).map((pair) => {
    const [, name, text = ''] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!name) throw new UsageError(`--${option} must be NAME=VALUE, not ${quote(pair)}`);
    try {
      return [name, parse(text)];
    } catch {
      throw new UsageError(`--${option} ${name} is not JSON; use --field for text`);
    }
  });
}

/** Fields go into the body. With GET, DELETE or `--input` they go into the query. */
async function requestOf(method: string, input: Input): Promise<CallOptions> {
  const pairs = [...pairsOf(input, 'field', String), ...pairsOf(input, 'json-field', JSON.parse)];
  const query = Object.fromEntries(pairs.map(([name, value]) => [name, String(value)]));
  const file = input.text('input');
  const hasBody = method !== 'GET' && method !== 'DELETE';
  if (file === undefined) return hasBody ? { json: Object.fromEntries(pairs) } : { query };
  if (!hasBody) throw new UsageError(`${method} takes no --input`);
  const headers = { 'Content-Type': input.text('content-type') ?? 'application/json' };
  return { query, headers, body: await readWhole(file, MAX_BODY_BYTES) };
}

async function print(response: Response, output: Output): Promise<void> {
  const { body, headers } = response;
  if (!body || response.status === 204) return;
  const isJson = headers.get('Content-Type')?.startsWith('application/json');
  if (isJson && !headers.has('Content-Disposition')) return output.result(await response.json());
  if (process.stdout.isTTY) return output.lines((await response.text()).split(/\r?\n/));
  await output.document(body as unknown as AsyncIterable<Uint8Array>);
}

async function allPages({ http }: TrackerClient, path: string, { query }: CallOptions): Promise<unknown[]> {
  const all: unknown[] = [];
  for (let page = 1; ; page++) {
    const { items, total = 0 } = await http.call<{ items?: unknown[]; total?: number }>('GET', path, {
      query: { ...query, page, page_size: PAGE_SIZE },
    });
    if (!Array.isArray(items)) throw new Error('--paginate needs a reply that is a list');
    all.push(...items);
    if (all.length >= total || items.length === 0) return all;
  }
}

export const apiCommand: Command<Workspace> = {
  name: 'api',
  operands: '<method> <path>',
  summary: 'Call any operation below /api/v1, and print its reply',
  options: {
    '-f, --field <name=text>': 'A field of the body, or of the query for GET and DELETE',
    '-F, --json-field <name=json>': 'The same for a number, true, null, a list or an object',
    '--input <file>': 'Send this text file as the body',
    '--content-type <type>': 'Its media type (default: application/json)',
    '--paginate': 'Print the items of all pages of a list',
    '--etag': "Print the reply's ETag on standard error",
    ...IF_MATCH_OPTION,
  },
  examples: [
    'GET /me',
    `GET '/pentests/${CURRENT_PENTEST}/observations' -f kind=subdomain --paginate`,
    `POST '/pentests/${CURRENT_PENTEST}/phases' -f name=Retest -F position=8`,
  ],
  async run(input, output, connect) {
    const [verb = '', typed = ''] = input.operands;
    const method = verb.toUpperCase();
    if (!METHODS.includes(method)) throw new UsageError(`The method must be one of ${METHODS.join(', ')}`);
    if (/^(\w+:)?\/\//.test(typed)) throw new UsageError('Give a path such as /me; --url names the server');
    if (input.flag('paginate') && method !== 'GET') throw new UsageError('--paginate is for GET');
    const request = await requestOf(method, input);
    const headers = { ...request.headers, ...ifMatchOf(input) };
    const { tracker, pentestId } = await connect();
    let path = typed.replace(/^\/?(api\/v1\/)?/, '/api/v1/');
    if (path.includes(CURRENT_PENTEST)) path = path.replaceAll(CURRENT_PENTEST, String(await pentestId()));
    output.json = true;
    if (input.flag('paginate')) return output.result(await allPages(tracker, path, request));
    const response = await tracker.http.send(method, path, { ...request, headers });
    await print(response, output);
    if (response.status === 202) output.note(`${PROPOSED}; see "proposal list"`);
    if (input.flag('etag')) output.note(`ETag: ${etagOf(response) ?? 'none'}`);
  },
};
