import { Validator } from '@seriousme/openapi-schema-validator';
import { expect } from 'vitest';

const validator = new Validator();

function namesIn(path) {
  return [...path.matchAll(/\{([^{}]*)\}/g)].map(([, name]) => name);
}

function expectDistinct(values, what) {
  expect(values, what).toEqual([...new Set(values)]);
}

/** Checks the official 3.1 schema and every `$ref`, then the rules that a schema cannot state. Await it. */
export async function expectValidOpenApi(document) {
  expect(await validator.validate(structuredClone(document))).toEqual({ valid: true });
  expect(validator.version).toBe('3.1');

  const paths = Object.entries(document.paths ?? {});
  const shapes = paths.map(([path]) => path.replace(/\{[^{}]*\}/g, '{}'));
  expectDistinct(shapes, 'paths that differ only in their parameter names');
  const ids = [];
  for (const [path, item] of paths) {
    for (const [method, { operationId, responses, parameters = [] }] of Object.entries(item)) {
      if (!responses) continue;
      if (operationId) ids.push(operationId);
      const keys = parameters.map((parameter) => `${parameter.in} ${parameter.name}`);
      expectDistinct(keys, `parameters of ${method} ${path}`);
      const declared = parameters.filter((parameter) => parameter.in === 'path').map(({ name }) => name);
      expect(new Set(declared), `path parameters of ${method} ${path}`).toEqual(new Set(namesIn(path)));
    }
  }
  expectDistinct(ids, 'operation ids');
}
