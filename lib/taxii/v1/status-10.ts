import type { Settings } from '../../config/settings.ts';
import { Markup } from './markup.ts';
import type { Reply } from './response.ts';
import type { StatusError, StatusType } from './status.ts';
import { TAXII_10 } from './versions.ts';

const ONLY_IN_11: StatusType[] = [
  'DESTINATION_COLLECTION_ERROR',
  'INVALID_RESPONSE_PART',
  'UNSUPPORTED_QUERY',
];

/** A detail is one text: the time at which to retry, or a list of ids without their subtypes. */
function detailOf({ ESTIMATED_WAIT, SUPPORTED_BINDING, SUPPORTED_CONTENT }: StatusError['details']): string {
  if (ESTIMATED_WAIT) return new Date(Date.now() + Number(ESTIMATED_WAIT[0]) * 1000).toISOString();
  const ids = (SUPPORTED_BINDING ?? SUPPORTED_CONTENT ?? []).map((id) => String(id).split('>')[0]);
  return [...new Set(ids)].join(' ');
}

export function statusReply10({ type, message, details }: StatusError, settings: Settings): Reply {
  const xml = new Markup(TAXII_10);
  const known = ONLY_IN_11.includes(type) ? 'FAILURE' : type;
  return {
    name: 'Status_Message',
    attributes: { status_type: type === 'UNAUTHORIZED' ? settings.taxii1.unauthorized_status : known },
    children: [xml.text('Status_Detail', detailOf(details) || undefined), xml.text('Message', message)],
  };
}
