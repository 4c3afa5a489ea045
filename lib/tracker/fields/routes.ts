import { checkedChanges, seenField } from '../../formats/input/seen.ts';
import { operation } from '../operations/definition.ts';
import { pageOf } from '../operations/lists.ts';
import { getField, listFields } from './definitions.ts';
import { customFieldSchema, deletionQuery, fieldChanges, fieldInput, fieldQuery } from './schemas.ts';
import { createField, deleteField, updateField } from './service.ts';

export const fieldOperations = [
  operation({
    route: 'GET /org/fields',
    summary: "List the organization's custom fields",
    role: 'viewer',
    agents: true,
    query: fieldQuery,
    reply: pageOf(customFieldSchema),
    handle: ({ sql, caller, query }) => listFields(sql, caller.org.id, query),
  }),
  operation({
    route: 'POST /org/fields',
    summary: 'Define a custom field for findings or for engagements',
    role: 'admin',
    body: fieldInput,
    reply: customFieldSchema,
    status: 201,
    handle: ({ sql, caller, body }) => createField(sql, caller.org.id, body),
  }),
  operation({
    route: 'PATCH /org/fields/{field_id}',
    summary: 'Change or move a custom field, and carry its values over',
    role: 'admin',
    dropsFiles: true,
    body: fieldChanges.safeExtend(seenField),
    reply: customFieldSchema,
    async handle({ sql, caller, params, body }) {
      const field = await getField(sql, params.field_id);
      return updateField(sql, caller, field, await checkedChanges(body, () => field));
    },
  }),
  operation({
    route: 'DELETE /org/fields/{field_id}',
    summary: 'Delete a custom field',
    role: 'admin',
    query: deletionQuery,
    handle: ({ sql, caller, params, query }) =>
      deleteField(sql, caller, params.field_id, query.discard_values),
  }),
];
