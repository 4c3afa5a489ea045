import { activityOf } from '../audit/activity.ts';
import { auditedByName } from '../audit/record.ts';
import { type BlockSelection, type ContentBlock, readBatch } from './blocks.ts';
import type { ServiceCall } from './call.ts';
import type { DataCollection } from './collections.ts';
import { contentMarkup } from './content.ts';
import type { Reply } from './response.ts';
import { TAXII_10 } from './versions.ts';

export interface PollAnswer {
  collection: DataCollection;
  /** Undefined when only the count is wanted. */
  selection: BlockSelection | undefined;
  begin: string | null;
  end: string;
  recordCount: number | null;
  subscriptionId?: string | undefined;
  resultId?: string | undefined;
  part: number;
  more: boolean;
}

function blocksMarkup({ xml, version }: ServiceCall, blocks: ContentBlock[]): string {
  let markup = '';
  let kind: (Pick<ContentBlock, 'binding' | 'subtype'> & { opening: string }) | undefined;
  for (const { binding, subtype, content, isXml, label, message } of blocks) {
    if (kind?.binding !== binding || kind.subtype !== subtype) {
      const bindingMarkup = xml.bindings([{ binding: binding ?? '', subtypes: subtype ? [subtype] : [] }]);
      kind = {
        binding,
        subtype,
        opening: xml.startTag('Content_Block') + bindingMarkup + xml.startTag('Content'),
      };
    }
    markup += kind.opening + contentMarkup(content, isXml) + xml.endTag('Content');
    markup += xml.text('Timestamp_Label', label);
    if (version !== TAXII_10) markup += xml.text('Message', message);
    markup += xml.endTag('Content_Block');
  }
  return markup;
}

/** Each batch is a query of its own, so no connection is held while the client reads. */
async function* streamBlocks(
  call: ServiceCall,
  from: BlockSelection,
  count: (blocks: number) => void,
): AsyncGenerator<string, void> {
  for (let selection: BlockSelection | undefined = from; selection; ) {
    const { blocks, rest } = await readBatch(call.readsOf({ id: selection.collectionId }), selection);
    count(blocks.length);
    if (blocks.length > 0) yield blocksMarkup(call, blocks);
    selection = rest;
  }
}

/** The first batch is read before the response begins, while a failure can still be a Status_Message. */
export async function polledBlocks(
  call: ServiceCall,
  collection: DataCollection,
  selection: BlockSelection | undefined,
): Promise<{ first: string; rest: Reply['rest'] }> {
  const { db, actor } = call;
  const batch = selection && (await readBatch(call.readsOf(collection), selection));
  const countMore = activityOf(db).countPoll(actor, auditedByName(collection), batch?.blocks.length ?? 0);
  return {
    first: blocksMarkup(call, batch?.blocks ?? []),
    rest: batch?.rest && streamBlocks(call, batch.rest, countMore),
  };
}

export async function pollResponse(call: ServiceCall, answer: PollAnswer): Promise<Reply> {
  const { xml } = call;
  const { collection, selection } = answer;
  const { first, rest } = await polledBlocks(call, collection, selection);
  const range = [
    xml.text('Exclusive_Begin_Timestamp', answer.begin),
    xml.text('Inclusive_End_Timestamp', answer.end),
  ];
  return {
    name: 'Poll_Response',
    attributes: {
      collection_name: collection.name,
      more: answer.more,
      result_id: answer.resultId,
      result_part_number: answer.part,
    },
    children: [
      xml.text('Subscription_ID', answer.subscriptionId),
      ...(collection.type === 'DATA_FEED' ? range : []),
      xml.text('Record_Count', answer.recordCount, { partial_count: false }),
      first,
    ],
    rest,
  };
}
