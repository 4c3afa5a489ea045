import { Hono } from 'hono';
import { within } from '../core/deadline.ts';
import { sameSecret } from '../core/secrets.ts';
import { EXPOSITION_TYPE, formatMetrics, type Metric } from './exposition.ts';
import { RequestMetrics } from './requests.ts';

const SOURCE_TIMEOUT_MS = 2000;

export type MetricSource = () => Metric[] | Promise<Metric[]>;

/** A source that fails is left out, because the other metrics matter most during an outage. */
function readSource(source: MetricSource): Promise<Metric[]> {
  return within(SOURCE_TIMEOUT_MS, Promise.resolve().then(source)).catch(() => []);
}

/** Serves `/metrics`, and measures every route that is mounted after it. */
export function metricsRoutes(token: string, sources: MetricSource[]): Hono {
  const requests = new RequestMetrics();
  return new Hono().use(requests.measure).get('/metrics', async (c) => {
    const given = /^Bearer +(.+)$/i.exec(c.req.header('Authorization') ?? '')?.[1] ?? '';
    if (!sameSecret(given, token)) {
      const challenge = { 'WWW-Authenticate': 'Bearer realm="metrics"' };
      return c.json({ error: 'Send metrics.token as a Bearer token' }, 401, challenge);
    }
    const metrics = [...requests.read(), ...(await Promise.all(sources.map(readSource))).flat()];
    return c.body(formatMetrics(metrics), 200, {
      'Content-Type': EXPOSITION_TYPE,
      'Cache-Control': 'no-store',
    });
  });
}
