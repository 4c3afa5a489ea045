import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import type { TestServer } from '../support/server.ts';

/** Sets the tracker up, and gives a function that calls it and expects success. */
export async function trackerOf(server: TestServer) {
  let Cookie = '';
  async function call(method: string, path: string, body?: object | string) {
    const isJson = typeof body === 'object';
    const response = await fetch(`${server.url}/api/v1${path}`, {
      method,
      headers: { Cookie, ...(isJson && { 'Content-Type': 'application/json' }) },
      body: isJson ? JSON.stringify(body) : body,
    });
    Cookie ||= response.headers.get('Set-Cookie')?.split(';')[0] ?? '';
    const text = await response.text();
    assert.ok(response.ok, `${method} ${path}: ${text}`);
    return text && JSON.parse(text);
  }
  await call('POST', '/bootstrap', { org_name: 'Benchmark', username: 'bench', password: randomUUID() });
  return call;
}
