import { expect } from 'vitest';
import { useExchange } from '../client.ts';

/** An exchange, and its sync route as the administrator calls it. */
export function useSync() {
  const exchange = useExchange();
  const { admin } = exchange;
  const attempt = (yaml: string | Uint8Array, query = '') =>
    admin.send('POST', `/management/sync${query}`, yaml, { 'Content-Type': 'application/yaml' });

  async function sync(yaml: string | Uint8Array, query = '') {
    const { status, body } = await attempt(yaml, query);
    expect(status, body.error).toBe(200);
    return body;
  }

  async function state() {
    const lists = ['services', 'data-collections', 'accounts'].map((list) =>
      admin.get(`/management/${list}`),
    );
    return Object.assign({}, ...(await Promise.all(lists)).map(({ body }) => body));
  }

  return { ...exchange, attempt, sync, state };
}
