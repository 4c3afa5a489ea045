import type { Sql } from '../../platform/db.ts';
import { type Act, named, recordAct } from '../audit/record.ts';
import type { Call } from './call.ts';

const MAX_MESSAGE_ID_LENGTH = 300;

/** An entry for each collection that an inbox message reached, or one without a collection if it reached none. */
export async function recordPush(sql: Sql, call: Call, blocks: { collectionIds: number[] }[]): Promise<void> {
  const counts = new Map<number, number>();
  for (const { collectionIds } of blocks)
    for (const id of collectionIds) counts.set(id, (counts.get(id) ?? 0) + 1);
  const message = { service: call.service.id, message_id: call.messageId.slice(0, MAX_MESSAGE_ID_LENGTH) };
  const action = 'inbox.push';
  const acts = call.collections
    .filter(({ id }) => counts.has(id))
    .map(
      (each): Act => ({
        action,
        collection: named(each),
        details: { blocks: counts.get(each.id), ...message },
      }),
    );
  if (acts.length === 0) acts.push({ action, details: { blocks: blocks.length, ...message } });
  await sql.batch(acts.map((act) => recordAct(sql, call.actor, act)));
}
