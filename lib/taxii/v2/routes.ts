import { Hono } from 'hono';
import { Refusal } from '../../core/refusal.ts';
import { compress } from '../../http/compression.ts';
import { toRefusal } from '../../http/failure.ts';
import type { Exchange, TaxiiContext, TaxiiEnv } from '../exchange.ts';
import { getApiRoot, getCollection, getCollections, getDiscovery } from './directory-endpoints.ts';
import { requireTaxiiAccepted } from './media-types.ts';
import {
  getManifest,
  getObject,
  getObjects,
  getStatus,
  getVersions,
  postObjects,
  removeObject,
} from './object-endpoints.ts';
import { taxiiError } from './responses.ts';

type Endpoint = (exchange: Exchange, c: TaxiiContext) => Promise<Response>;

const COLLECTION = '/taxii2/:root/collections/:collection';

const ENDPOINTS: Record<string, Record<string, Endpoint>> = {
  '/taxii2': { GET: getDiscovery },
  '/taxii2/:root': { GET: getApiRoot },
  '/taxii2/:root/status/:status': { GET: getStatus },
  '/taxii2/:root/collections': { GET: getCollections },
  [COLLECTION]: { GET: getCollection },
  [`${COLLECTION}/manifest`]: { GET: getManifest },
  [`${COLLECTION}/objects`]: { GET: getObjects, POST: postObjects },
  [`${COLLECTION}/objects/:object`]: { GET: getObject, DELETE: removeObject },
  [`${COLLECTION}/objects/:object/versions`]: { GET: getVersions },
};

export function taxii2Routes(exchange: Exchange): Hono<TaxiiEnv> {
  const { logger, settings } = exchange;
  const app = new Hono<TaxiiEnv>().onError((error, c) =>
    taxiiError(toRefusal(error, c.req.raw, logger, settings.return_server_error_details)),
  );
  for (const [path, byMethod] of Object.entries(ENDPOINTS)) {
    const Allow = Object.keys(byMethod).join(', ');
    const serve = (c: TaxiiContext): Promise<Response> => {
      const endpoint = byMethod[c.req.method === 'HEAD' ? 'GET' : c.req.method];
      if (!endpoint) throw new Refusal('method_not_allowed', `This endpoint takes only ${Allow}`, { Allow });
      requireTaxiiAccepted(c.req.header('Accept'));
      return endpoint(exchange, c).then((response) => compress(exchange, c.req.raw, response));
    };
    app.all(path, serve).all(`${path}/`, serve);
  }
  return app.all('/taxii2/*', () =>
    taxiiError(new Refusal('not_found', 'There is no TAXII endpoint at this path')),
  );
}
