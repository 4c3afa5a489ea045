import { createYielder } from '../../core/time-slices.ts';
import { addMicroseconds } from '../../formats/text/timestamp.ts';
import { childrenNamed, textOf, type XmlElement } from '../../formats/xml/element.ts';
import type { ServiceCall } from './call.ts';
import type { DataCollection } from './collections.ts';
import { createContentReader } from './content.ts';
import {
  allowChildren,
  faultIn,
  optionalAttribute,
  optionalChild,
  optionalText,
  optionalTimestamp,
  readBinding,
  requiredChild,
  wholeNumber,
} from './fields.ts';
import { createDestinationPicker } from './inbox-routing.ts';
import { type InboxRecord, type NewBlock, storeMessage } from './inbox-store.ts';
import type { Reply } from './response.ts';
import { TAXII_10, type Version } from './versions.ts';

const CHILDREN_10 = ['Message', 'Source_Subscription', 'Content_Block'];
const CHILDREN_11 = [...CHILDREN_10, 'Destination_Collection_Name', 'Record_Count'];
const BLOCK_CHILDREN = ['Content_Binding', 'Content', 'Timestamp_Label', 'Message', 'Padding'];

/**
 * Only a data set keeps the sender's label. A stored block has one label, so a labelled block for both a data
 * feed and a data set is stored twice.
 */
function placements(
  accepting: DataCollection[],
  label: string | undefined,
): Pick<NewBlock, 'label' | 'collectionIds'>[] {
  const dataSets = accepting.filter(({ type }) => label !== undefined && type === 'DATA_SET');
  const others = accepting.filter((collection) => !dataSets.includes(collection));
  return [
    { label, collectionIds: dataSets.map(({ id }) => id) },
    { label: undefined, collectionIds: others.map(({ id }) => id) },
  ].filter(({ collectionIds }) => collectionIds.length > 0);
}

async function readBlocks(call: ServiceCall, names: string[]): Promise<NewBlock[]> {
  const route = createDestinationPicker(call, names);
  const readContent = createContentReader();
  const yieldIfDue = createYielder();
  const blocks: NewBlock[] = [];
  for (const block of childrenNamed(call.message, 'Content_Block')) {
    allowChildren(block, BLOCK_CHILDREN);
    const { binding, subtypes } = readBinding(requiredChild(block, 'Content_Binding'), call.version);
    if (subtypes.length > 1) throw faultIn(block, 'may have only one Subtype');
    const kind = { binding, subtype: subtypes[0] ?? null };
    const label = optionalTimestamp(block, 'Timestamp_Label');
    const content = readContent(requiredChild(block, 'Content'));
    const message = optionalText(block, 'Message');
    for (const placement of placements(
      route(kind),
      call.settings.taxii1.assign_timestamp_labels ? undefined : label,
    ))
      blocks.push({ ...kind, content, message, ...placement });
    await yieldIfDue();
  }
  return blocks;
}

function sourceOf(
  message: XmlElement,
  version: Version,
): Pick<InboxRecord, 'sourceCollection' | 'subscriptionId' | 'begin' | 'end'> {
  const source = optionalChild(message, 'Source_Subscription');
  const first = optionalTimestamp(source, 'Inclusive_Begin_Timestamp');
  const [subscriptionId, begin] =
    version === TAXII_10
      ? [optionalAttribute(source, 'subscription_id'), first && addMicroseconds(first, -1)]
      : [optionalText(source, 'Subscription_ID'), optionalTimestamp(source, 'Exclusive_Begin_Timestamp')];
  return {
    sourceCollection: optionalAttribute(source, version.nameAttribute) ?? null,
    subscriptionId: subscriptionId ?? null,
    begin: begin ?? null,
    end: optionalTimestamp(source, 'Inclusive_End_Timestamp') ?? null,
  };
}

function recordOf({ message, messageId, service, body, version }: ServiceCall, names: string[]): InboxRecord {
  const count = optionalText(message, 'Record_Count');
  return {
    messageId,
    serviceId: service.id,
    original: body,
    destinations: names,
    blockCount: childrenNamed(message, 'Content_Block').length,
    resultId: optionalAttribute(message, 'result_id') ?? null,
    recordCount: count ? wholeNumber(count, 'Record_Count', 0) : null,
    partialCount: /^(true|1)$/.test(
      optionalAttribute(optionalChild(message, 'Record_Count'), 'partial_count') ?? '',
    ),
    ...sourceOf(message, version),
  };
}

export async function receive(call: ServiceCall): Promise<Reply> {
  allowChildren(call.message, call.version === TAXII_10 ? CHILDREN_10 : CHILDREN_11);
  const named = childrenNamed(call.message, 'Destination_Collection_Name').map((name) => textOf(name).trim());
  const names = [...new Set(named)];
  const record = recordOf(call, names);
  const blocks = await readBlocks(call, names);
  await storeMessage(call, call.settings.taxii1.save_raw_inbox_messages ? record : undefined, blocks);
  return { name: 'Status_Message', attributes: { status_type: 'SUCCESS' } };
}
