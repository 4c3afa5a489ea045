import type { Context, MiddlewareHandler } from 'hono';
import { routePath } from 'hono/route';
import type { Metric, Sample } from './exposition.ts';

const BUCKET_SECONDS = [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60];
const METHODS = new Set(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS']);

interface RouteStats {
  labels: { method: string; route: string };
  byStatus: Map<number, number>;
  buckets: { le: number; count: number }[];
  count: number;
  seconds: number;
}

/** The route's template, because raw paths would make unbounded labels and reveal users' data. */
function routeOf(c: Context): string {
  const template = routePath(c);
  if (template !== '/*') return template;
  return c.res.headers.has('X-TAXII-Content-Type') ? 'taxii1' : 'other';
}

function durationSamples({ labels, buckets, count, seconds }: RouteStats): Sample[] {
  return [
    ...[...buckets, { le: '+Inf', count }].map(({ le, count: value }) => ({
      suffix: '_bucket',
      labels: { ...labels, le },
      value,
    })),
    { suffix: '_sum', labels, value: seconds },
    { suffix: '_count', labels, value: count },
  ];
}

/** Counts and times the requests of one app. */
export class RequestMetrics {
  readonly #statsByRoute = new Map<string, RouteStats>();
  #inFlight = 0;

  readonly measure: MiddlewareHandler = async (c, next) => {
    const start = performance.now();
    this.#inFlight++;
    try {
      await next();
    } finally {
      this.#inFlight--;
    }
    const seconds = (performance.now() - start) / 1000;
    const stats = this.#statsOf(METHODS.has(c.req.method) ? c.req.method : 'other', routeOf(c));
    stats.byStatus.set(c.res.status, (stats.byStatus.get(c.res.status) ?? 0) + 1);
    stats.count++;
    stats.seconds += seconds;
    for (const bucket of stats.buckets) if (seconds <= bucket.le) bucket.count++;
  };

  #statsOf(method: string, template: string): RouteStats {
    const route = template.replace(/(?<=.)\/$/, '');
    const key = `${method} ${route}`;
    const stats = this.#statsByRoute.get(key) ?? {
      labels: { method, route: route.replace(/:(\w+)(\{[^/]*\})?/g, '{$1}') },
      byStatus: new Map(),
      buckets: BUCKET_SECONDS.map((le) => ({ le, count: 0 })),
      count: 0,
      seconds: 0,
    };
    this.#statsByRoute.set(key, stats);
    return stats;
  }

  read(): Metric[] {
    const allStats = [...this.#statsByRoute.values()];
    return [
      {
        name: 'parapet_http_requests_total',
        type: 'counter',
        help: 'Requests answered.',
        samples: allStats.flatMap(({ labels, byStatus }) =>
          [...byStatus].map(([status, value]) => ({ labels: { ...labels, status }, value })),
        ),
      },
      {
        name: 'parapet_http_request_duration_seconds',
        type: 'histogram',
        help: 'Time until the reply began.',
        samples: allStats.flatMap(durationSamples),
      },
      {
        name: 'parapet_http_requests_in_flight',
        type: 'gauge',
        help: 'Requests whose reply has not begun, including this one.',
        samples: [{ value: this.#inFlight }],
      },
    ];
  }
}
