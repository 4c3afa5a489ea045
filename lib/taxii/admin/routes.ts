import { Hono, type MiddlewareHandler } from 'hono';
import { z } from 'zod';
import { Refusal } from '../../core/refusal.ts';
import { parseInput } from '../../formats/input/parse.ts';
import { decodeText } from '../../formats/text/encoding.ts';
import { admitAroundBody, MAX_JSON_BYTES, mediaTypeOf, readBody, readJson } from '../../http/body.ts';
import { toRefusal } from '../../http/failure.ts';
import { createReadiness } from '../../monitoring/readiness.ts';
import { recordEveryChange } from '../audit/management.ts';
import { auditRoutes } from '../audit/routes.ts';
import { signIn } from '../audit/sign-ins.ts';
import type { Exchange, TaxiiEnv } from '../exchange.ts';
import { feedRoutes } from '../feeds/routes.ts';
import { lookupRoutes } from '../lookup/routes.ts';
import { accountRoutes } from './accounts.ts';
import { apiRootRoutes } from './api-roots.ts';
import { collectionRoutes } from './collections.ts';
import { credentialRoutes } from './credentials.ts';
import { taxii1AdminRoutes } from './taxii-1.ts';

const credentials = z.object({ username: z.string().min(1), password: z.string().min(1) });

async function readJsonOrForm(request: Request): Promise<unknown> {
  if (mediaTypeOf(request) !== 'application/x-www-form-urlencoded') return readJson(request);
  const form = decodeText(await readBody(request, { bytes: MAX_JSON_BYTES }), 'The request body');
  return Object.fromEntries(new URLSearchParams(form));
}

function administratorsOnly(exchange: Exchange): MiddlewareHandler<TaxiiEnv> {
  return async (c, next) => {
    await admitAroundBody(c.req.raw, async () => {
      const caller = await exchange.callerOf(c);
      if (!caller) throw exchange.authenticator.challenge();
      if (!caller.is_admin) throw new Refusal('forbidden', 'Only an administrator may do this');
    });
    await next();
  };
}

/** Everything under `/management`. Whatever follows the routes for credentials is for administrators. */
export function managementRoutes(exchange: Exchange): Hono<TaxiiEnv> {
  const { logger, settings } = exchange;
  const requireReady = createReadiness(exchange);
  return new Hono<TaxiiEnv>()
    .onError((error, c) => {
      const refusal = toRefusal(error, c.req.raw, logger, settings.return_server_error_details);
      return c.json({ error: refusal.message, ...refusal.details }, refusal.status, refusal.headers);
    })
    .get('/health', (c) => c.json({ alive: true }))
    .get('/ready', async (c) => {
      await requireReady();
      return c.json({ ready: true }, 200, { 'Cache-Control': 'no-store' });
    })
    .post('/auth', async (c) => {
      const given = parseInput(credentials, await readJsonOrForm(c.req.raw), 'field');
      const token = await signIn(exchange, c, given);
      return c.json({ token }, 200, { 'Cache-Control': 'no-store' });
    })
    .route('/lookup', lookupRoutes(exchange))
    .use(recordEveryChange(exchange))
    .route('/', credentialRoutes(exchange))
    .use(administratorsOnly(exchange))
    .route('/audit', auditRoutes(exchange))
    .route('/api-roots', apiRootRoutes(exchange))
    .route('/', collectionRoutes(exchange))
    .route('/', taxii1AdminRoutes(exchange))
    .route('/feeds', feedRoutes(exchange))
    .route('/accounts', accountRoutes(exchange));
}
