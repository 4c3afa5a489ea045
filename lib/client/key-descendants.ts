import { quote } from '../core/refusal.ts';
import type { ReplyOf } from './tracker.ts';

function counted(count: number, noun: string): string {
  return count === 0 ? '' : `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Such as `2 keys ("ci", "agent") and 1 invitation`, or empty if nothing descends from the key. */
export function describeDescendants({
  keys,
  key_names,
  invitations,
}: ReplyOf<'GET /api-keys/{key_id}/descendants'>): string {
  const names = [...key_names.map(quote), ...(keys > key_names.length ? ['…'] : [])].join(', ');
  const parts = [keys > 0 && `${counted(keys, 'key')} (${names})`, counted(invitations, 'invitation')];
  return parts.filter(Boolean).join(' and ');
}
