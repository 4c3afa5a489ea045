import { z } from 'zod';
import { word } from '../../formats/input/fields.ts';
import { timestamp } from '../operations/fields.ts';
import { listQuery, searchText, sortBy } from '../operations/lists.ts';
import { idOf } from '../operations/resources.ts';
import { engagementRoles, roles } from '../operations/roles.ts';

const ROLE = 'Replaces their role in the organization, inside this engagement. Null keeps that';

export const assignmentSchema = z
  .object({
    id: z.int().describe('The same as user_id'),
    user_id: z.int(),
    pentest_id: z.int(),
    username: z.string(),
    role: z.enum(engagementRoles).nullable().describe(ROLE),
    effective_role: z.enum(roles).describe('The role that they act with here. An owner is never lowered'),
    created_at: timestamp,
  })
  .meta({ id: 'EngagementMember' });
export type Assignment = z.output<typeof assignmentSchema>;

export const assignmentQuery = listQuery.extend({
  q: searchText,
  sort: sortBy(['created_at', 'username', 'id'], 'created_at'),
});
export type AssignmentQuery = z.output<typeof assignmentQuery>;

export const assignmentChanges = z.strictObject({ role: word(engagementRoles).nullish().describe(ROLE) });
export type AssignmentChanges = z.output<typeof assignmentChanges>;

export const assignmentInput = assignmentChanges.extend({ user_id: idOf('user') });
export type AssignmentInput = z.output<typeof assignmentInput>;
