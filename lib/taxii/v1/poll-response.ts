import type { Sql } from '../../platform/db.ts';
import { activityOf } from '../audit/activity.ts';
import { auditedByName } from '../audit/record.ts';
import { type BlockSelection, type ContentBlock, readBatch } from './blocks.ts';
import type { ServiceAccess } from './call.ts';
import type { DataCollection } from './collections.ts';
import { contentMarkup } from './content.ts';
import { bindingElement, endTag, startTag, textElement } from './markup.ts';
import type { Reply } from './response.ts';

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

function blocksMarkup(blocks: ContentBlock[]): string {
  let markup = '';
  let kind: (Pick<ContentBlock, 'binding' | 'subtype'> & { opening: string }) | undefined;
  for (const { binding, subtype, content, isXml, label, message } of blocks) {
    if (kind?.binding !== binding || kind.subtype !== subtype) {
      const bindingMarkup = bindingElement({ binding: binding ?? '', subtypes: subtype ? [subtype] : [] });
      kind = { binding, subtype, opening: startTag('Content_Block') + bindingMarkup + startTag('Content') };
    }
    markup += kind.opening + contentMarkup(content, isXml) + endTag('Content');
    markup +=
      textElement('Timestamp_Label', label) + textElement('Message', message) + endTag('Content_Block');
  }
  return markup;
}

/** Each batch is a query of its own, so no connection is held while the client reads. */
async function* streamBlocks(
  sql: Sql,
  from: BlockSelection,
  count: (blocks: number) => void,
): AsyncGenerator<string, void> {
  for (let selection: BlockSelection | undefined = from; selection; ) {
    const { blocks, rest } = await readBatch(sql, selection);
    count(blocks.length);
    if (blocks.length > 0) yield blocksMarkup(blocks);
    selection = rest;
  }
}

export async function pollResponse({ db, actor }: ServiceAccess, answer: PollAnswer): Promise<Reply> {
  const { collection, selection } = answer;
  // Read before the response begins, while a failure can still be a Status_Message.
  const first = selection && (await readBatch(db, selection));
  const countMore = activityOf(db).countPoll(actor, auditedByName(collection), first?.blocks.length ?? 0);
  const range = [
    textElement('Exclusive_Begin_Timestamp', answer.begin),
    textElement('Inclusive_End_Timestamp', answer.end),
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
      textElement('Subscription_ID', answer.subscriptionId),
      ...(collection.type === 'DATA_FEED' ? range : []),
      textElement('Record_Count', answer.recordCount, { partial_count: false }),
      blocksMarkup(first?.blocks ?? []),
    ],
    rest: first?.rest && streamBlocks(db, first.rest, countMore),
  };
}
