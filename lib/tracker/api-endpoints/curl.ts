import { Refusal } from '../../core/refusal.ts';
import { shellQuoted } from '../../formats/text/shell.ts';
import { joinHeaders } from './request-parts.ts';
import type { Endpoint } from './schemas.ts';
import { PLACEHOLDER, prefixOf, splitQuery, type Target } from './target.ts';

/** In characters, which keeps an argument below Linux's limit of 128 KiB. */
const MAX_ARGUMENT_LENGTH = 32_000;
const HEAD_WITH_BODY_SECONDS = 5;

/** Escapes control characters, since a terminal would act on them when the command is pasted. */
function printfFormat(text: string): string {
  return text.replace(/^-|[%\\\p{Cc}]/gu, (character) =>
    [...new TextEncoder().encode(character)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join(''),
  );
}

function valuesIn({ parameters }: Endpoint, place: string): { name: string; value: string }[] {
  return parameters.flatMap(({ name, in: at, value }) =>
    at === place && value !== undefined ? [{ name, value }] : [],
  );
}

function urlOf(endpoint: Endpoint, target: Target): string {
  const [template, ownQuery] = splitQuery(endpoint.path);
  const unused = new Set(valuesIn(endpoint, 'query'));
  const candidates = [...valuesIn(endpoint, 'path'), ...unused];
  let filledLength = 0;
  const fill = (placeholder: string, name: string): string => {
    const parameter = candidates.find((candidate) => candidate.name === name);
    if (!parameter) return placeholder;
    unused.delete(parameter);
    filledLength += parameter.value.length;
    if (filledLength > MAX_ARGUMENT_LENGTH)
      throw new Refusal('too_large', `The path's values are longer than ${MAX_ARGUMENT_LENGTH} characters`);
    return encodeURIComponent(parameter.value);
  };
  const path = template.replace(PLACEHOLDER, fill);
  const query = ownQuery === undefined ? [] : [ownQuery.replace(PLACEHOLDER, fill)];
  for (const { name, value } of unused)
    query.push(`${encodeURIComponent(name)}=${encodeURIComponent(value)}`);
  const rest = prefixOf(endpoint, target) + path + (query.length > 0 ? `?${query.join('&')}` : '');
  // Only what a request line cannot carry is encoded: testers store odd paths on purpose.
  return target.origin + rest.replace(/#|[^!-~]/gu, encodeURIComponent);
}

function headersOf(endpoint: Endpoint): [name: string, value: string][] {
  const cookies = valuesIn(endpoint, 'cookie').map(({ name, value }) => ({
    name: 'Cookie',
    value: `${name}=${value}`,
  }));
  const own = Object.entries(endpoint.headers).map(([name, value]) => ({ name, value }));
  const taken = new Set(own.map(({ name }) => name.toLowerCase()));
  const type = endpoint.content_type ? [{ name: 'Content-Type', value: endpoint.content_type }] : [];
  const implied = [...type, ...valuesIn(endpoint, 'header')].filter(
    ({ name }) => !taken.has(name.toLowerCase()),
  );
  return Object.entries(joinHeaders([...own, ...implied, ...cookies]));
}

function headerOptions(endpoint: Endpoint, bodyIsPiped: boolean): string[] {
  const headers = headersOf(endpoint);
  const names = new Set(headers.map(([name]) => name.toLowerCase()));
  const curlsOwn = ['User-Agent', 'Accept'];
  if (endpoint.request_body !== null) curlsOwn.push('Content-Type');
  if (bodyIsPiped) curlsOwn.push('Expect');
  // To curl, `Name;` is an empty header and `Name:` is no header.
  const lines = [
    ...headers.map(([name, value]) => (value.trim() === '' ? `${name};` : `${name}: ${value}`)),
    ...curlsOwn.filter((name) => !names.has(name.toLowerCase())).map((name) => `${name}:`),
  ];
  return lines.map((line) => `-H ${shellQuoted(line)}`);
}

function methodOption({ method, request_body }: Endpoint): string {
  if (method !== 'HEAD') return `-X ${method}`;
  // `--head` refuses a body, and without it curl waits for content that never comes.
  return request_body === null ? '--head' : `-X HEAD --include --max-time ${HEAD_WITH_BODY_SECONDS}`;
}

/** A command for a POSIX shell that sends the stored request, without curl's default headers. */
export function toCurl(endpoint: Endpoint, target: Target): string {
  const body = endpoint.request_body;
  const isPiped = body !== null && (body.length > MAX_ARGUMENT_LENGTH || /[^\P{Cc}\n]/u.test(body));
  const curl = [
    'curl -q --globoff --path-as-is',
    methodOption(endpoint),
    shellQuoted(urlOf(endpoint, target)),
    ...headerOptions(endpoint, isPiped),
  ].join(' ');
  if (body === null) return curl;
  return isPiped
    ? `printf ${shellQuoted(printfFormat(body))} | ${curl} --data-binary @-`
    : `${curl} --data-raw ${shellQuoted(body)}`;
}
