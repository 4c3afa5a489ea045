import { operation } from '../operations/definition.ts';
import { pageOf } from '../operations/lists.ts';
import { assignmentChanges, assignmentInput, assignmentQuery, assignmentSchema } from './schemas.ts';
import { addAssignment, changeAssignment, listAssignments, removeAssignment } from './service.ts';

// An archived engagement can still be read, so who reads it can still change.
export const assignmentOperations = [
  operation({
    route: 'GET /pentests/{pentest_id}/members',
    summary: "List an engagement's members",
    role: 'viewer',
    agents: false,
    query: assignmentQuery,
    reply: pageOf(assignmentSchema),
    handle: ({ sql, pentest, query }) => listAssignments(sql, pentest.id, query),
  }),
  operation({
    route: 'POST /pentests/{pentest_id}/members',
    summary: 'Assign a member of the organization to an engagement',
    role: 'admin',
    agents: false,
    whenArchived: true,
    body: assignmentInput,
    reply: assignmentSchema,
    status: 201,
    handle: ({ sql, pentest, body }) => addAssignment(sql, pentest.id, body),
  }),
  operation({
    route: 'PATCH /pentests/{pentest_id}/members/{user_id}',
    summary: "Change a member's role in an engagement",
    role: 'admin',
    agents: false,
    whenArchived: true,
    body: assignmentChanges,
    reply: assignmentSchema,
    handle: ({ sql, pentest, params, body }) => changeAssignment(sql, pentest.id, params.user_id, body),
  }),
  operation({
    route: 'DELETE /pentests/{pentest_id}/members/{user_id}',
    summary: 'Take a member off an engagement',
    role: 'admin',
    agents: false,
    whenArchived: true,
    handle: ({ sql, pentest, params }) => removeAssignment(sql, pentest.id, params.user_id),
  }),
];
