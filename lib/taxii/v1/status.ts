import type { Settings } from '../../config/settings.ts';
import { quote, type Refusal, type RefusalCode } from '../../core/refusal.ts';
import type { ContentBinding } from './bindings.ts';
import { Markup } from './markup.ts';
import type { Reply } from './response.ts';
import { MESSAGE_BINDINGS, TAXII_11 } from './versions.ts';

export type StatusType =
  | 'BAD_MESSAGE'
  | 'DENIED'
  | 'DESTINATION_COLLECTION_ERROR'
  | 'FAILURE'
  | 'INVALID_RESPONSE_PART'
  | 'NOT_FOUND'
  | 'RETRY'
  | 'UNAUTHORIZED'
  | 'UNSUPPORTED_CONTENT'
  | 'UNSUPPORTED_MESSAGE'
  | 'UNSUPPORTED_PROTOCOL'
  | 'UNSUPPORTED_QUERY';

type Details = Record<string, (string | number)[]>;

/** A refusal that goes out as a Status_Message. */
export class StatusError extends Error {
  override readonly name = 'StatusError';
  readonly type: StatusType;
  readonly details: Details;

  constructor(type: StatusType, message: string, details: Details = {}) {
    super(message);
    this.type = type;
    this.details = details;
  }
}

export function badMessage(message: string): StatusError {
  return new StatusError('BAD_MESSAGE', message);
}

export function notFound(what: string, item: string): StatusError {
  return new StatusError('NOT_FOUND', `There is no ${what} ${quote(item)} here`, { ITEM: [item] });
}

export function unsupportedMessage(message: string): StatusError {
  return new StatusError('UNSUPPORTED_MESSAGE', message, { SUPPORTED_BINDING: MESSAGE_BINDINGS });
}

export function unsupportedContent(message: string, supported: ContentBinding[]): StatusError {
  // The XML binding writes subtypes after a ">", with commas between them.
  const names = supported.map(({ binding, subtypes }) =>
    subtypes.length > 0 ? `${binding}>${subtypes}` : binding,
  );
  return new StatusError('UNSUPPORTED_CONTENT', message, { SUPPORTED_CONTENT: [...new Set(names)] });
}

const TYPE_OF_REFUSAL: Partial<Record<RefusalCode, StatusType>> = {
  invalid: 'BAD_MESSAGE',
  too_large: 'BAD_MESSAGE',
  unsupported_media_type: 'BAD_MESSAGE',
  unauthenticated: 'UNAUTHORIZED',
  timed_out: 'RETRY',
  throttled: 'RETRY',
  unavailable: 'RETRY',
  no_room: 'RETRY',
};

export function statusOfRefusal({ code, message, headers }: Refusal): StatusError {
  const wait = headers['Retry-After'];
  return new StatusError(TYPE_OF_REFUSAL[code] ?? 'FAILURE', message, wait ? { ESTIMATED_WAIT: [wait] } : {});
}

export function statusReply({ type, message, details }: StatusError, settings: Settings): Reply {
  const xml = new Markup(TAXII_11);
  const renamed: Partial<Record<StatusType, string>> = {
    UNAUTHORIZED: settings.taxii1.unauthorized_status,
    BAD_MESSAGE: settings.legacy_responses ? 'INVALID_REQUEST' : 'BAD_MESSAGE',
  };
  const listed = Object.entries(details).flatMap(([name, values]) =>
    values.map((value) => xml.text('Detail', value, { name })),
  );
  return {
    name: 'Status_Message',
    attributes: { status_type: renamed[type] ?? type },
    children: [
      listed.length > 0 ? xml.element('Status_Detail', {}, listed) : '',
      xml.text('Message', message),
    ],
  };
}
