import { serverUrl } from '../../data/client.ts';
import { type Description, type Operation, type Schema, variantsOf } from './description.ts';

/** A value with only what is required. */
function exampleOf(schema: Schema, named: Description['named']): unknown {
  const [own = {}] = variantsOf(schema, named);
  const { type, items = {}, properties = {}, required = [] } = own;
  const fixed = own.const ?? own.enum?.[0];
  if (fixed !== undefined) return fixed;
  if (type === 'array') return [exampleOf(items, named)];
  if (type === 'object')
    return Object.fromEntries(required.map((name) => [name, exampleOf(properties[name] ?? {}, named)]));
  if (type === 'boolean') return true;
  return type === 'integer' || type === 'number' ? 1 : '...';
}

export function curlOf(operation: Operation, named: Description['named']): string {
  const { method, path, parameters, requestBody, responses } = operation;
  const query = parameters
    .filter((each) => each.in === 'query' && each.required)
    .map(({ name, schema }) => `${name}=${exampleOf(schema, named)}`)
    .join('&');
  const target = path.replace(/\{(\w+)\}/g, (_, name: string) => `$${name.toUpperCase()}`);
  const lines = [
    `curl ${method === 'GET' ? '' : `-X ${method} `}"${serverUrl}/api/v1${target}${query && `?${query}`}"`,
  ];
  if (operation['x-least-role'] !== 'public') lines.push('-H "Authorization: Bearer $SVC_API_KEY"');
  const form = requestBody?.content['multipart/form-data']?.schema;
  const json = requestBody?.content['application/json']?.schema;
  if (form) {
    for (const [name, value] of Object.entries(exampleOf(form, named) as object))
      lines.push(`-F ${name}=${name === 'file' ? '@FILE' : value}`);
  } else if (json) {
    lines.push("-H 'Content-Type: application/json'", `-d '${JSON.stringify(exampleOf(json, named))}'`);
  }
  if (Object.values(responses[200]?.content ?? {}).some(({ schema }) => !schema)) lines.push('-OJ');
  return lines.join(' \\\n  ');
}
