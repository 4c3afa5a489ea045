import { quote } from '../../core/refusal.ts';
import type { XmlElement } from '../../formats/xml/element.ts';
import type { Sql } from '../../platform/db.ts';
import type { ContentBinding } from './bindings.ts';
import {
  type BlockSelection,
  type Boundary,
  countBlocks,
  findBoundary,
  keyAfter,
  planSelection,
} from './blocks.ts';
import { collectionToRead, type ServiceCall } from './call.ts';
import type { DataCollection } from './collections.ts';
import {
  allowChildren,
  optionalChild,
  optionalText,
  optionalTimestamp,
  requiredAttribute,
  wholeNumber,
} from './fields.ts';
import { advanceHighWaterMark } from './labels.ts';
import { PARAMETER_NAMES, type PollParameters, readParameters } from './parameters.ts';
import { type PollAnswer, pollResponse } from './poll-response.ts';
import type { Reply } from './response.ts';
import { createResultSet, findResultSet, nearestStart, noteStart, type PollResult } from './result-sets.ts';
import { MAX_INTEGER } from './services.ts';
import { badMessage, notFound, StatusError } from './status.ts';
import { findSubscriptions } from './subscription-store.ts';

export const RANGE_NAMES = ['Exclusive_Begin_Timestamp', 'Inclusive_End_Timestamp'];

type LabelRange = Pick<PollResult, 'begin' | 'end'>;

function earlier(instant: string, other: string | null | undefined): string {
  return other && other < instant ? other : instant;
}

export function readRange(message: XmlElement): LabelRange {
  const begin = optionalTimestamp(message, 'Exclusive_Begin_Timestamp') ?? null;
  const end = optionalTimestamp(message, 'Inclusive_End_Timestamp') ?? null;
  if (begin && end && end < begin)
    throw badMessage('Inclusive_End_Timestamp is before Exclusive_Begin_Timestamp');
  return { begin, end };
}

function statedParameters({ message, version }: ServiceCall, collection: DataCollection): PollParameters {
  const stated = optionalChild(message, 'Poll_Parameters');
  if (stated) allowChildren(stated, [...PARAMETER_NAMES, 'Delivery_Parameters']);
  return readParameters([stated, message], collection, version);
}

/** Undefined if the poll names none, and the service allows that. */
export async function subscriptionToPoll(
  call: ServiceCall,
  collection: DataCollection,
  subscriptionId: string | undefined,
): Promise<PollParameters | undefined> {
  if (!subscriptionId) {
    if (call.service.subscriptionRequired)
      throw new StatusError('DENIED', 'This service polls only by subscription');
    return undefined;
  }
  const [subscription] = await findSubscriptions(call.db, collection.id, call.account, subscriptionId);
  if (!subscription || subscription.status === 'UNSUBSCRIBED') throw notFound('subscription', subscriptionId);
  if (subscription.status === 'PAUSED')
    throw new StatusError('DENIED', `The subscription ${quote(subscriptionId)} is paused`);
  return subscription;
}

async function fixBounds(
  { db }: ServiceCall,
  collection: DataCollection,
  end: string | null,
): Promise<Pick<PollResult, 'lastBlockId' | 'completeUntil'>> {
  const highWater = await advanceHighWaterMark(db, collection.id);
  if (!highWater) throw notFound('collection', collection.name);
  return { lastBlockId: highWater.blockId, completeUntil: earlier(highWater.label, end) };
}

/** The whole result of a new poll, in one part. */
export async function openResult(
  call: ServiceCall,
  collection: DataCollection,
  range: LabelRange,
  bindings: ContentBinding[],
): Promise<PollResult> {
  return {
    ...(await fixBounds(call, collection, range.end)),
    ...range,
    collectionId: collection.id,
    accountId: call.account?.id ?? null,
    bindings,
    partSize: null,
    recordCount: null,
  };
}

export function select(
  sql: Sql,
  { collectionId, bindings, lastBlockId, begin, end }: PollResult,
  start?: Boundary,
): Promise<BlockSelection> {
  const after = start?.after ?? keyAfter(begin ?? '-infinity');
  return planSelection(sql, {
    collectionId,
    bindings,
    lastBlockId,
    after,
    upTo: keyAfter(end ?? 'infinity'),
  });
}

/** The blocks of `selection` before the next part, and the range of labels that they make complete. */
function partOf(
  result: PollResult,
  selection: BlockSelection,
  start: Boundary | undefined,
  next: Boundary | undefined,
): Omit<PollAnswer, 'collection' | 'part'> {
  return {
    selection: { ...selection, upTo: next?.after ?? selection.upTo },
    begin: start ? earlier(start.time, result.completeUntil) : result.begin,
    end: earlier(result.completeUntil, next?.time),
    recordCount: result.recordCount,
    more: next !== undefined,
  };
}

export async function poll(call: ServiceCall): Promise<Reply> {
  const { db, message, service, settings } = call;
  const collection = collectionToRead(call);
  const reads = call.readsOf(collection);
  allowChildren(message, [...RANGE_NAMES, 'Subscription_ID', 'Poll_Parameters', ...PARAMETER_NAMES]);
  const range = readRange(message);
  const subscriptionId = optionalText(message, 'Subscription_ID');
  const { bindings, responseType } =
    (await subscriptionToPoll(call, collection, subscriptionId)) ?? statedParameters(call, collection);

  const result = await openResult(call, collection, range, bindings);
  result.partSize = service.partSize ?? null;
  const selection = await select(reads, result);
  const countOnly = responseType === 'COUNT_ONLY';
  if (countOnly || settings.taxii1.count_blocks_in_poll_responses)
    result.recordCount = await countBlocks(reads, selection);

  const next =
    result.partSize && !countOnly ? await findBoundary(reads, selection, result.partSize) : undefined;
  const resultId = next && (await createResultSet(db, result));
  if (next && resultId) await noteStart(db, resultId, { ...next, part: 2 });
  const answer = {
    ...partOf(result, selection, undefined, next),
    collection,
    subscriptionId,
    resultId,
    part: 1,
  };
  return pollResponse(call, countOnly ? { ...answer, selection: undefined } : answer);
}

/** Where a part starts, counting on from the nearest start that is known. Undefined for the first part. */
async function locatePart(
  sql: Sql,
  resultId: string,
  result: PollResult,
  part: number,
  size: number,
): Promise<Boundary | undefined> {
  const known = await nearestStart(sql, resultId, part);
  const knownPart = known?.part ?? 1;
  if (knownPart === part) return known;
  const selection = await select(sql, result, known);
  const start = await findBoundary(sql, selection, (part - knownPart) * size);
  if (!start) {
    const last = knownPart - 1 + Math.max(1, Math.ceil((await countBlocks(sql, selection)) / size));
    throw new StatusError('INVALID_RESPONSE_PART', `The result ends with part ${last}`, {
      MAX_PART_NUMBER: [last],
    });
  }
  await noteStart(sql, resultId, { ...start, part });
  return start;
}

export async function fulfil(call: ServiceCall): Promise<Reply> {
  const { db, message } = call;
  const collection = collectionToRead(call);
  const reads = call.readsOf(collection);
  const resultId = requiredAttribute(message, 'result_id');
  const part = wholeNumber(
    message.attributes.get('result_part_number')?.trim() ?? '1',
    'result_part_number',
    1,
  );
  const stored = await findResultSet(db, resultId, collection.id, call.account?.id ?? null);
  if (!stored) throw notFound('result', resultId);
  const { lastBlockId, completeUntil } = stored;
  const bounds =
    lastBlockId !== null && completeUntil
      ? { lastBlockId, completeUntil }
      : await fixBounds(call, collection, stored.end);
  const result = { ...stored, ...bounds };
  const size = result.partSize ?? call.service.partSize ?? MAX_INTEGER;

  const start = await locatePart(reads, resultId, result, part, size);
  const selection = await select(reads, result, start);
  const known = await nearestStart(db, resultId, part + 1);
  const next = known?.part === part + 1 ? known : await findBoundary(reads, selection, size);
  if (next && next !== known) await noteStart(db, resultId, { ...next, part: part + 1 });
  return pollResponse(call, { ...partOf(result, selection, start, next), collection, resultId, part });
}
