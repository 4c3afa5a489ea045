import { expect, test } from 'vitest';
import { api } from '../../lib/client/served-operations.ts';
import { PROPOSE, sentenceOf } from '../../lib/tracker/audit/sentence.ts';
import { wordings } from '../../lib/tracker/audit/wording.ts';

const changing = Object.values(api)
  .flat()
  .filter(({ route, onlyReads }) => !route.startsWith('GET') && !onlyReads);
const stored = { user_id: 1, username: 'olive', summary: 'Do it', path: '/api/v1/x/2', details: {} };

test('every changing route has a wording', () => {
  expect(changing.map(({ route }) => route).filter((route) => !wordings[route])).toEqual([]);
});

test('every wording is a whole sentence without names or details, also as a proposal', () => {
  for (const { route: action, deferred } of changing) {
    for (const summary of deferred ? ['', PROPOSE] : ['']) {
      const sentence = sentenceOf({ ...stored, action, summary });
      expect(sentence, action).toMatch(/^olive( [A-Za-z\d'-]+)+$/);
      expect(sentence, action).not.toContain('undefined');
    }
  }
});

test.each([
  ['DELETE /orgs/{org_id}/members/{user_id}', {}, 'removed a member'],
  [
    'POST /orgs/{org_id}/invitations',
    { id: 2, role: 'viewer', access: 'assigned' },
    'made the invitation 2 to join as viewer, for assigned engagements only',
  ],
  [
    'DELETE /assets/{asset_id}/aliases/{alias_id}',
    { value: 'a.test' },
    'detached the alias a.test from an asset',
  ],
  [
    'PATCH /findings/{finding_id}',
    { ref: 'A-001', title: '[{pentest}]', status: 'false_positive', fields: ['status'] },
    'changed the status of A-001 "[{pentest}]" to false positive',
  ],
  [
    'POST /pentests/{pentest_id}/findings/bulk',
    { finding_ids: [4, 5], fields: ['delete'] },
    'deleted 2 findings',
  ],
  ['POST /unheard-of', {}, 'made a change: Do it'],
])('an entry without a sentence is worded from its details: %s', (action, details, expected) => {
  expect(sentenceOf({ ...stored, action, details })).toBe(`olive ${expected}`);
});
