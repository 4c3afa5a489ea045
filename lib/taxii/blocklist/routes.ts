import { Hono } from 'hono';
import { Refusal } from '../../core/refusal.ts';
import { compress } from '../../http/compression.ts';
import { toRefusal } from '../../http/failure.ts';
import type { Exchange, TaxiiEnv } from '../exchange.ts';
import { taxiiError } from '../v2/responses.ts';
import { getBlocklist } from './endpoint.ts';
import { BLOCKLIST_FORMATS } from './kinds.ts';

/** Devices send any `Accept`, so it is not looked at. */
export function blocklistRoutes(exchange: Exchange): Hono<TaxiiEnv> {
  const { logger, settings } = exchange;
  const app = new Hono<TaxiiEnv>().onError((error, c) =>
    taxiiError(toRefusal(error, c.req.raw, logger, settings.return_server_error_details)),
  );
  for (const format of BLOCKLIST_FORMATS) {
    const path = `/taxii2/:root/collections/:collection/blocklist.${format}`;
    app.on('ALL', [path, `${path}/`], async (c) => {
      if (c.req.method !== 'GET' && c.req.method !== 'HEAD')
        throw new Refusal('method_not_allowed', 'This endpoint takes only GET', { Allow: 'GET' });
      return compress(exchange, c.req.raw, await getBlocklist(exchange, c, format));
    });
  }
  return app;
}
