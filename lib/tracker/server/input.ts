import { z } from 'zod';
import { quote, Refusal } from '../../core/refusal.ts';
import { parseInput } from '../../formats/input/parse.ts';
import { isJsonObject } from '../../formats/json/object.ts';
import { MAX_JSON_BYTES, readJson } from '../../http/body.ts';
import type { Operation } from '../operations/definition.ts';
import { notFound, type Reference, type Resource } from '../operations/resources.ts';

const NO_PARAMETERS = z.strictObject({});

/** The ids in a path, outermost first. */
export function readPath(path: string, values: Record<string, string>): Reference[] {
  return [...path.matchAll(/\{((\w+)_id)\}/g)].map(([, name = '', resource]) => {
    const text = values[name] ?? '';
    if (!/^\d{1,15}$/.test(text)) throw notFound(resource as Resource, quote(text));
    return { resource: resource as Resource, id: Number(text) };
  });
}

/** An empty parameter counts as absent, and a repeated one as a list with commas. */
export function readQuery(operation: Operation, request: Request): unknown {
  const given = new Map<string, string>();
  for (const [name, value] of new URL(request.url).searchParams) {
    if (value !== '') given.set(name, given.has(name) ? `${given.get(name)},${value}` : value);
  }
  return parseInput(operation.query ?? NO_PARAMETERS, Object.fromEntries(given), 'parameter');
}

export async function readJsonBody(operation: Operation, request: Request): Promise<unknown> {
  if (!operation.body) return undefined;
  const body = await readJson(request, { bytes: operation.maxBodyBytes ?? MAX_JSON_BYTES });
  if (!isJsonObject(body)) throw new Refusal('invalid', 'The request body must be a JSON object');
  return parseInput(operation.body, body, 'field');
}
