import type { MiddlewareHandler } from 'hono';
import type { Content } from '../../core/content.ts';
import type { Refusal } from '../../core/refusal.ts';
import { reaching } from '../../db/pieces.ts';
import { charsetOf, withContent } from '../../http/body.ts';
import { compress } from '../../http/compression.ts';
import { toRefusal } from '../../http/failure.ts';
import { readingInTurns } from '../../http/read-turns.ts';
import type { Sql } from '../../platform/db.ts';
import type { Exchange, TaxiiContext, TaxiiEnv } from '../exchange.ts';
import { collectionAreas } from '../pieces.ts';
import type { ServiceAccess } from './call.ts';
import { listDataCollections } from './collections.ts';
import { requiredAttribute } from './fields.ts';
import { dispatch } from './handlers.ts';
import {
  guessHeading,
  type Heading,
  headingOf,
  OPENING_BYTES,
  peekHeading,
  requireReadableBindings,
  requireVersion,
} from './heading.ts';
import { requireSomeDestination } from './inbox-routing.ts';
import { Markup } from './markup.ts';
import { bodyLimitOf, parseMessage } from './request.ts';
import { type Reply, toResponse } from './response.ts';
import { isReservedPath, listServices, type Service, serviceAt } from './services.ts';
import { StatusError, statusOfRefusal, statusReply } from './status.ts';
import { statusReply10 } from './status-10.ts';
import { MESSAGE_BINDINGS, TAXII_10 } from './versions.ts';

const ALLOW = 'POST, OPTIONS';

/** Every check that can be made before the body is read. */
async function admit(
  exchange: Exchange,
  c: TaxiiContext,
  services: Service[],
  service: Service,
): Promise<ServiceAccess> {
  const { db, settings } = exchange;
  const account = await exchange.callerOf(c);
  if (!account && service.authenticationRequired !== false) throw exchange.authenticator.challenge();
  if (!service.available) throw new StatusError('FAILURE', 'This service is not available');
  requireReadableBindings(c.req.raw);
  const collections = (await listDataCollections(db, service.id)).filter(({ available }) => available);
  const { baseUrl } = exchange.peerOf(c);
  const actor = exchange.actorOf(c, account);
  const readsOf = ({ id }: { id: number }): Sql =>
    readingInTurns(reaching(db, collectionAreas(id)), exchange.requesterOf(c, account));
  const access = { db, readsOf, settings, baseUrl, services, service, account, actor, collections };
  if (service.type === 'inbox') requireSomeDestination(access);
  return access;
}

async function admitAgain(exchange: Exchange, c: TaxiiContext): Promise<ServiceAccess> {
  const services = await listServices(exchange.db);
  const service = serviceAt(services, c.req.path);
  if (!service) throw new StatusError('FAILURE', 'This service is not available');
  return admit(exchange, c, services, service);
}

function refusalOf({ logger, settings }: Exchange, c: TaxiiContext, error: unknown): Refusal {
  return toRefusal(error, c.req.raw, logger, settings.return_server_error_details);
}

function respond(exchange: Exchange, c: TaxiiContext, reply: Reply, inResponseTo: Heading): Response {
  const onCutOff = (error: unknown): Error => refusalOf(exchange, c, error);
  return toResponse(reply, { inResponseTo, baseUrl: exchange.peerOf(c).baseUrl, onCutOff });
}

function refuse(exchange: Exchange, c: TaxiiContext, error: unknown, inResponseTo: Heading): Response {
  const status = error instanceof StatusError ? error : statusOfRefusal(refusalOf(exchange, c, error));
  const toReply = inResponseTo.version === TAXII_10 ? statusReply10 : statusReply;
  return respond(exchange, c, toReply(status, exchange.settings), inResponseTo);
}

async function answer(
  exchange: Exchange,
  c: TaxiiContext,
  services: Service[],
  service: Service,
): Promise<Response> {
  const request = c.req.raw;
  const limit = bodyLimitOf(service, exchange.settings);
  let access: ServiceAccess | undefined;
  let heading = guessHeading(request);
  try {
    const admitted = await admit(exchange, c, services, service);
    access = admitted;
    const noteHeading = (opening: Uint8Array): void => {
      heading = guessHeading(request, opening);
    };
    const handle = async (body: Content, hasWaited: boolean): Promise<Reply> => {
      noteHeading(await body.slice(0, OPENING_BYTES).bytes());
      const allowed = hasWaited ? await admitAgain(exchange, c) : admitted;
      const message = await parseMessage(body, charsetOf(request));
      heading = headingOf(request, message);
      requireVersion(request, message, heading);
      const { version } = heading;
      const messageId = requiredAttribute(message, 'message_id');
      return dispatch({ ...allowed, version, xml: new Markup(version), message, messageId, body });
    };
    const requester = exchange.requesterOf(c, admitted.account);
    const reply = await withContent(exchange, requester, limit, handle, noteHeading);
    return await compress(exchange, request, respond(exchange, c, reply, heading));
  } catch (error) {
    return refuse(exchange, c, error, access ? heading : await peekHeading(request, limit));
  }
}

/** Services are looked up on each request, so a change applies at once. Other paths pass through. */
export function taxii1Services(exchange: Exchange): MiddlewareHandler<TaxiiEnv> {
  return async (c, next) => {
    const { method, path } = c.req;
    if (isReservedPath(path)) return next();
    let services: Service[];
    try {
      services = await listServices(exchange.db);
    } catch (error) {
      return method === 'POST' ? refuse(exchange, c, error, guessHeading(c.req.raw)) : next();
    }
    const service = serviceAt(services, path);
    if (!service) return next();
    if (method === 'OPTIONS')
      return c.body(null, 200, { Allow: ALLOW, 'X-TAXII-Content-Types': MESSAGE_BINDINGS.join() });
    if (method !== 'POST')
      return c.json({ error: `This service takes only ${ALLOW}` }, 405, { Allow: ALLOW });
    return answer(exchange, c, services, service);
  };
}
