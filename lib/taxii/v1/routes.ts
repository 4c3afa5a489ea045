import type { MiddlewareHandler } from 'hono';
import { quote, type Refusal } from '../../core/refusal.ts';
import { charsetOf, withBody } from '../../http/body.ts';
import { compress } from '../../http/compression.ts';
import { toRefusal } from '../../http/failure.ts';
import type { Exchange, TaxiiContext, TaxiiEnv } from '../exchange.ts';
import type { ServiceAccess, ServiceCall } from './call.ts';
import { listDataCollections } from './collections.ts';
import { describeCollections, discover } from './directory.ts';
import { requiredAttribute } from './fields.ts';
import { MESSAGE_BINDING } from './identifiers.ts';
import { receive } from './inbox.ts';
import { requireSomeDestination } from './inbox-routing.ts';
import { fulfil, poll } from './poll.ts';
import {
  bodyLimitOf,
  guessMessageId,
  parseMessage,
  peekMessageId,
  requireReadableBindings,
} from './request.ts';
import { type Reply, toResponse } from './response.ts';
import { isReservedPath, listServices, type Service, type ServiceType, serviceAt } from './services.ts';
import { badMessage, StatusError, statusOfRefusal, statusReply } from './status.ts';
import { manageSubscription } from './subscriptions.ts';

type Handler = (call: ServiceCall) => Reply | Promise<Reply>;

const HANDLERS: Record<ServiceType, Record<string, Handler>> = {
  discovery: { Discovery_Request: discover },
  collection_management: {
    Collection_Information_Request: describeCollections,
    Subscription_Management_Request: manageSubscription,
  },
  poll: { Poll_Request: poll, Poll_Fulfillment: fulfil },
  inbox: { Inbox_Message: receive },
};

const ALLOW = 'POST, OPTIONS';
/** OpenTAXII's `in_response_to` when it cannot read the message's id. */
const UNKNOWN_ID = '0';

function dispatch(call: ServiceCall): Reply | Promise<Reply> {
  const handlers = HANDLERS[call.service.type];
  const { name } = call.message;
  const handler = Object.hasOwn(handlers, name) ? handlers[name] : undefined;
  if (!handler)
    throw badMessage(`This service takes ${Object.keys(handlers).join(' and ')}, not ${quote(name)}`);
  return handler(call);
}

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
  const access = { db, settings, baseUrl, services, service, account, actor, collections };
  if (service.type === 'inbox') requireSomeDestination(access);
  return access;
}

function refusalOf({ logger, settings }: Exchange, c: TaxiiContext, error: unknown): Refusal {
  return toRefusal(error, c.req.raw, logger, settings.return_server_error_details);
}

function respond(exchange: Exchange, c: TaxiiContext, reply: Reply, inResponseTo = UNKNOWN_ID): Response {
  const onCutOff = (error: unknown): Error => refusalOf(exchange, c, error);
  return toResponse(reply, { inResponseTo, baseUrl: exchange.peerOf(c).baseUrl, onCutOff });
}

function refuse(exchange: Exchange, c: TaxiiContext, error: unknown, inResponseTo?: string): Response {
  const status = error instanceof StatusError ? error : statusOfRefusal(refusalOf(exchange, c, error));
  return respond(exchange, c, statusReply(status, exchange.settings), inResponseTo);
}

async function answer(
  exchange: Exchange,
  c: TaxiiContext,
  services: Service[],
  service: Service,
): Promise<Response> {
  const limit = bodyLimitOf(service, exchange.settings);
  let access: ServiceAccess | undefined;
  let messageId: string | undefined;
  try {
    const admitted = await admit(exchange, c, services, service);
    access = admitted;
    const noteId = (opening: Uint8Array): void => {
      messageId = guessMessageId(opening);
    };
    const handle = async (body: Uint8Array<ArrayBuffer>): Promise<Reply> => {
      noteId(body);
      const message = parseMessage(body, charsetOf(c.req.raw));
      messageId = requiredAttribute(message, 'message_id');
      return dispatch({ ...admitted, message, messageId, body });
    };
    const reply = await withBody(exchange.db, c.req.raw, limit, handle, noteId);
    return await compress(exchange, c.req.raw, respond(exchange, c, reply, messageId));
  } catch (error) {
    return refuse(exchange, c, error, access ? messageId : await peekMessageId(c.req.raw, limit));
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
      return method === 'POST' ? refuse(exchange, c, error) : next();
    }
    const service = serviceAt(services, path);
    if (!service) return next();
    if (method === 'OPTIONS')
      return c.body(null, 200, { Allow: ALLOW, 'X-TAXII-Content-Types': MESSAGE_BINDING });
    if (method !== 'POST')
      return c.json({ error: `This service takes only ${ALLOW}` }, 405, { Allow: ALLOW });
    return answer(exchange, c, services, service);
  };
}
