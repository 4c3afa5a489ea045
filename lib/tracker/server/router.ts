import { Hono } from 'hono';
import { Refusal } from '../../core/refusal.ts';
import { toRefusal } from '../../http/failure.ts';
import { createPeerOf } from '../../http/peer.ts';
import type { Connection } from '../../platform/host.ts';
import { type Operation, splitRoute } from '../operations/definition.ts';
import type { TrackerHost } from '../operations/host.ts';
import { requireKnownHost, requireSameOrigin } from './browser-guards.ts';
import { dispatch } from './dispatch.ts';

export const API_PREFIX = '/api/v1';

/** Serves operations under `/api/v1`, where every error is `{error}`. */
export function createRouter(
  host: TrackerHost,
  operations: readonly Operation[],
): Hono<{ Bindings: Connection }> {
  const app = new Hono<{ Bindings: Connection }>().basePath(API_PREFIX);
  const peerOf = createPeerOf(host);

  app.use(async (c, next) => {
    await next();
    c.res.headers.set('X-Content-Type-Options', 'nosniff');
    c.res.headers.set('Cache-Control', 'no-store');
  });

  const methodsByPath = new Map<string, string[]>();
  for (const operation of operations) {
    const [method, template] = splitRoute(operation.route);
    const path = template.replace(/\{(\w+)\}/g, ':$1');
    methodsByPath.set(path, [...(methodsByPath.get(path) ?? []), method]);
    app.on(method, path, (c) => {
      const request = c.req.raw;
      const peer = peerOf(request, c.env);
      requireKnownHost(request, peer, host.settings);
      if (method !== 'GET') requireSameOrigin(request, peer);
      return dispatch(host, operation, { request, peer, pathValues: c.req.param() });
    });
  }
  for (const [path, methods] of methodsByPath) {
    const allowed = methods.join(', ');
    app.all(path, (c) => {
      throw new Refusal('method_not_allowed', `This path takes ${allowed}, not ${c.req.method}`, {
        Allow: allowed,
      });
    });
  }
  app.all('*', () => {
    throw new Refusal('not_found', 'There is no such endpoint');
  });

  return app.onError((error, c) => {
    const { message, status, headers, details } = toRefusal(error, c.req.raw, host.logger);
    return c.json({ error: message, ...details }, status, headers);
  });
}
