import { z } from 'zod';
import { operation } from '../operations/definition.ts';
import { pageOf } from '../operations/lists.ts';
import { issueApiKey, listApiKeys, revokeApiKey } from './api-keys.ts';
import { descendantsOf } from './key-descendants.ts';
import { apiKeyInput, apiKeyQuery, apiKeySchema, keyDescendantsSchema } from './schemas.ts';

export const apiKeyOperations = [
  operation({
    route: 'GET /api-keys',
    summary: 'List your API keys or, as an admin, all of them',
    role: 'member',
    query: apiKeyQuery,
    reply: pageOf(apiKeySchema),
    handle: ({ sql, caller, query }) => listApiKeys(sql, caller, query),
  }),
  operation({
    route: 'POST /api-keys',
    summary: 'Issue an API key, which is shown only once',
    role: 'member',
    body: apiKeyInput,
    reply: apiKeySchema.extend({ key: z.string() }),
    status: 201,
    secretReply: true,
    handle: ({ sql, body, caller }) => issueApiKey(sql, caller, body),
  }),
  operation({
    route: 'GET /api-keys/{key_id}/descendants',
    summary: 'What else ends when an API key is revoked',
    role: 'member',
    reply: keyDescendantsSchema,
    handle: ({ sql, caller, params }) => descendantsOf(sql, caller, params.key_id),
  }),
  operation({
    route: 'DELETE /api-keys/{key_id}',
    summary: 'Revoke an API key, and the keys and invitations that descend from it',
    role: 'member',
    handle: ({ sql, caller, params }) => revokeApiKey(sql, caller, params.key_id),
  }),
];
