import { expect } from 'vitest';
import { recording } from './opentaxii-fixture.ts';
import { instant, type Meaning, meaningOf, type Sent } from './opentaxii-meaning.ts';

/** Turns what OpenTAXII answered into what we must answer. */
type Change = (wanted: Meaning, request: Sent) => unknown;

const SITE = `http://${recording.server_settings.domain}`;
const NOW = expect.toSatisfy(([time]) => Math.abs(Date.parse(time) - Date.now()) < 60_000);

function recorded(name: string): Meaning {
  return meaningOf(recording.exchanges.find((exchange) => exchange.name === name).response);
}

function visit(value: unknown, change: (part: Meaning) => unknown) {
  if (Array.isArray(value)) for (const item of value) visit(item, change);
  else if (value?.constructor === Object) {
    for (const item of Object.values(value)) visit(item, change);
    change(value);
  }
}

const everywhere =
  (key: string, to: (value: string[]) => unknown): Change =>
  (wanted) =>
    visit(wanted, (part) => key in part && Object.assign(part, { [key]: to(part[key]) }));
const fields =
  (body: object): Change =>
  (wanted) =>
    Object.assign(wanted.body, body);
const refused =
  (status: number): Change =>
  (wanted) =>
    Object.assign(wanted, { status, headers: undefined, body: undefined });
const like =
  (name: string, body: object = {}): Change =>
  (wanted, request) =>
    fields(body)(Object.assign(wanted, recorded(name)), request);
const idOf = ({ body = '' }: Sent) => /message_id="([^"]*)"/.exec(body)?.[1] ?? '0';

function status(type: string, detail?: string, values: string[] = []): Change {
  const Status_Detail = detail && [{ Detail: values.map((text) => ({ name: detail, text })) }];
  return (wanted, request) =>
    like('t1 wrong password', { status_type: type, in_response_to: idOf(request), Status_Detail })(
      wanted,
      request,
    );
}

/** The first `valid` objects of the request are stored, and the rest are listed as failures. */
function stored(valid = 1): Change {
  return (wanted, request) => {
    const { objects } = JSON.parse(request.body ?? '');
    const failures = objects
      .slice(valid)
      .map(({ id }) => expect.objectContaining({ id, message: expect.any(String) }));
    const successes = objects
      .slice(0, valid)
      .map(({ id, modified = '1970-01-01T00:00:00Z' }) => ({ id, version: instant(modified) }));
    like('t2 post one', {
      total_count: objects.length,
      success_count: valid,
      failure_count: failures.length,
      successes: successes.length > 0 ? successes : undefined,
      failures: failures.length > 0 ? failures : undefined,
    })(wanted, request);
  };
}

const rule = (text: string, exchanges: string[] | RegExp, change: Change) => ({ text, exchanges, change });

/** Each way in which an answer may differ from OpenTAXII's, with the rule that asks for it. Applied in order. */
export const differences = [
  rule('A trailing slash is optional', ['t2 discovery no trailing slash'], like('t2 discovery')),
  rule('A trailing slash is optional', ['t2 collection no trailing slash'], like('t2 collection')),
  rule(
    'Accept and its version are optional',
    ['t2 accept absent', 't2 accept without version'],
    like('t2 discovery'),
  ),
  rule(
    'Discovery lists the same roots, as URLs built from `domain` and with the default first',
    /^t2 (discovery|accept)/,
    ({ body }) => {
      if (!body) return;
      const urls = [...new Set([body.default, ...body.api_roots])].map((path) => SITE + path);
      Object.assign(body, { default: urls[0], api_roots: urls });
    },
  ),
  rule('A root answers to `default`', ['t2 root as default'], like('t2 root')),
  rule('A root answers to its slug', ['t2 root as slug'], like('t2 public root anonymous')),
  rule(
    'A collection takes STIX 2.1 or 2.0',
    /^t2 (collection|same alias)/,
    everywhere('media_types', (types) => [...types, 'application/stix+json;version=2.0']),
  ),
  rule('TAXII 2.1: a filter comes only once', ['t2 objects repeated match parameter'], refused(400)),
  rule(
    'TAXII 2.1: a fraction of a second is optional',
    ['t2 objects version exact without fraction'],
    like('t2 objects version exact'),
  ),
  rule(
    'TAXII 2.1: a fraction of a second is optional',
    ['t2 objects added_after without fraction'],
    like('t2 objects'),
  ),
  rule('TAXII 2.1: unknown filters may be ignored', ['t2 objects unknown parameter'], like('t2 objects')),
  rule('match[name] is a filter', ['t2 objects unknown match field'], like('t2 objects empty collection')),
  rule(
    'No input gives a 500',
    ['t2 objects version nonsense', 't2 objects limit 0', 't2 objects limit negative'],
    refused(400),
  ),
  rule(
    'When nothing matches, the answer is {"more": false, "objects": []}',
    [
      't2 objects spec_version 2.0',
      't2 objects added_after future',
      't2 objects empty collection',
      't2 objects unknown match field',
      't2 object filtered to nothing',
    ],
    fields({ more: false, objects: [] }),
  ),
  rule(
    'Signed in without the right: 403',
    [
      't2 objects no permission',
      't2 objects write-only account',
      't2 post read-only account',
      't2 delete no permission',
    ],
    refused(403),
  ),
  rule(
    'Rights are checked before the body is read',
    ['t2 post anonymous private invalid body'],
    refused(401),
  ),
  rule(
    'All four list endpoints send `next`',
    ['t2 versions limit', 't2 manifest limit'],
    fields({ next: 'set' }),
  ),
  rule('Both forms of a status id are accepted', ['t2 status with prefix'], like('t2 status')),
  rule(
    'A status without a recorded account is for signed-in accounts',
    ['t2 status anonymous public root'],
    refused(401),
  ),
  rule(
    'If a stored version differs, that is a failure',
    ['t2 post same version again, other content'],
    stored(0),
  ),
  rule(
    'If no object is valid: 422',
    ['t2 post empty list', 't2 post no objects key', 't2 post invalid pattern'],
    refused(422),
  ),
  rule(
    'Valid objects are stored, and invalid ones listed in `failures`',
    ['t2 post one good one invalid'],
    stored(),
  ),
  rule(
    'Be no stricter than real producers are',
    [
      't2 post modified without fraction',
      't2 post modified with nanoseconds',
      't2 post STIX 2.0 object',
      't2 post observable without spec_version',
      't2 post content type with space',
    ],
    stored(),
  ),
  rule('TAXII 2.1: an unknown object is 404', ['t2 delete unknown object'], refused(404)),

  rule(
    'Requests are read leniently, with or without the headers',
    [
      't1 discovery trailing slash',
      't1 no X-TAXII headers',
      't1 no X-TAXII-Services',
      't1 no Accept',
      't1 Accept json',
      't1 text/xml',
    ],
    like('t1 discovery'),
  ),
  rule(
    "The specification's short forms work",
    ['t1 poll without Poll_Parameters'],
    like('t1 poll', { in_response_to: 'p-5' }),
  ),
  rule(
    "A service lists the caller's own message binding first",
    /^t1 (?!.*TAXII 1\.0)/,
    everywhere('Message_Binding', (bindings) => bindings.toReversed()),
  ),
  rule(
    'A malformed message is BAD_MESSAGE',
    ['t1 wrong service', 't1 poll reversed window'],
    status('BAD_MESSAGE'),
  ),
  rule(
    'An unavailable collection is hidden',
    ['t1 collections admin', 't1 collections reader', 't1 collections writer'],
    ({ body }) =>
      Object.assign(body, { Collection: body.Collection.filter(({ available }) => available === 'true') }),
  ),
  rule(
    'An unavailable collection is hidden',
    ['t1 poll unavailable'],
    status('NOT_FOUND', 'ITEM', ['retired']),
  ),
  rule(
    'TAXII 1.1: a status names the message that it answers',
    ['t1 collections anonymous', 't1 wrong password', 't1 poll anonymous', 't1 inbox read-only account'],
    status('UNAUTHORIZED'),
  ),
  rule(
    'TAXII 1.1: an identity without the right is UNAUTHORIZED',
    ['t1 poll no permission'],
    status('UNAUTHORIZED'),
  ),
  rule(
    "TAXII 1.1: a feed's response says where it ends",
    [
      't1 poll',
      't1 poll without Poll_Parameters',
      't1 poll binding',
      't1 poll subtype',
      't1 poll count only',
      't1 poll by subscription',
      't1 fulfillment part 3',
    ],
    fields({ Inclusive_End_Timestamp: NOW }),
  ),
  rule(
    "TAXII 1.1: a feed's response says where it ends",
    ['t1 poll first part'],
    fields({ Inclusive_End_Timestamp: ['2024-01-03T10:00:00.123456Z'] }),
  ),
  rule(
    'TAXII 1.1: each part states its own range',
    ['t1 fulfillment part 2'],
    fields({
      Exclusive_Begin_Timestamp: ['2024-01-03T10:00:00.123456Z'],
      Inclusive_End_Timestamp: ['2024-01-06T09:59:59.999999Z'],
    }),
  ),
  rule(
    'TAXII 1.1: each part states its own range',
    ['t1 fulfillment part 3'],
    fields({ Exclusive_Begin_Timestamp: ['2024-01-06T09:59:59.999999Z'] }),
  ),
  rule(
    'TAXII 1.1: a part past the end is refused',
    ['t1 fulfillment part 4'],
    status('INVALID_RESPONSE_PART', 'MAX_PART_NUMBER', ['3']),
  ),
  rule(
    'COUNT_ONLY always counts',
    ['t1 poll count only'],
    fields({ Record_Count: [{ partial_count: 'false', text: '8' }] }),
  ),
  rule('A paused subscription is not polled', ['t1 poll by paused subscription'], status('DENIED')),
  rule(
    'A new subscription has a new id',
    ['t1 subscribe'],
    everywhere('Subscription_ID', () => [expect.stringMatching(/^\d+$/)]),
  ),
  rule(
    'An invalid destination is DESTINATION_COLLECTION_ERROR',
    ['t1 inbox unknown destination', 't1 inbox unavailable collection'],
    status('DESTINATION_COLLECTION_ERROR', 'ACCEPTABLE_DESTINATION', ['indicators', 'stix-only']),
  ),
  rule(
    'Links decide who may push, and content goes to the destination named',
    ['t1 inbox destination prohibited'],
    status('SUCCESS'),
  ),
  rule(
    'Content that is not accepted is UNSUPPORTED_CONTENT, never dropped',
    ['t1 inbox unsupported binding'],
    status('UNSUPPORTED_CONTENT', 'SUPPORTED_CONTENT', [
      'urn:stix.mitre.org:xml:1.1.1',
      'urn:stix.mitre.org:xml:1.2',
      'urn:example.org:csv:1.0>hosts,hashes',
    ]),
  ),
];
