import { expect, test } from 'vitest';
import type { AuditEntry } from '../../../lib/taxii/audit/replies.ts';
import { summarise } from '../../../lib/taxii/audit/summary.ts';

test('a summary words fields and switches, and leaves names as they are', () => {
  const request = { is_admin: true, max_tlp: null, permissions: { my_feed: ['read', 'write'] } };
  const details = { target: { username: 'a_b' }, request };
  expect(summarise({ action: 'account.update', details } as unknown as AuditEntry)).toBe(
    'username: a_b, administrator: yes, highest TLP level: none, permissions: (my_feed: (read, write))',
  );
});
