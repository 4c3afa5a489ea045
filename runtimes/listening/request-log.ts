import type { LevelledLogger } from '../adapters/logger.ts';
import type { Handler } from './listener.ts';

/** At debug level, logs each request. Queries and headers are left out: they may carry secrets. */
export function withRequestLog(fetch: Handler, logger: LevelledLogger): Handler {
  if (!logger.shows('debug')) return fetch;
  return async (request, connection) => {
    const start = performance.now();
    const { method, url } = request;
    const response = await fetch(request, connection);
    logger.debug('request', {
      method,
      path: url.replace(/^\w+:\/\/[^/]*|\?.*/g, ''),
      status: response.status,
      ms: Math.round(performance.now() - start),
      from: connection.remoteAddress,
    });
    return response;
  };
}
