import { z } from 'zod';
import { Refusal } from '../../core/refusal.ts';
import { text } from '../../formats/input/fields.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import type { Caller } from '../operations/caller.ts';
import { operation } from '../operations/definition.ts';
import { timestamp } from '../operations/fields.ts';
import { listQuery, pageOf, selectPage } from '../operations/lists.ts';
import { atLeast } from '../operations/roles.ts';
import { authorFields, authorOf } from './author.ts';

const MAX_COMMENT_LENGTH = 20_000;

const commentSchema = z
  .object({ id: z.int(), finding_id: z.int(), body: z.string(), ...authorFields, created_at: timestamp })
  .meta({ id: 'Comment' });
type Comment = z.output<typeof commentSchema>;

function commentColumns(sql: Sql): Fragment {
  return sql`id, finding_id, body, user_id, username, key_id, key_name, created_at`;
}

function deletableBy(sql: Sql, { user, role, key }: Caller): Fragment {
  if (key?.pentestId) return sql`key_id = ${key.id}`;
  return atLeast(role, 'admin') ? sql`true` : sql`user_id = ${user.id}`;
}

export const commentOperations = [
  operation({
    route: 'GET /findings/{finding_id}/comments',
    summary: "List the team's comments on a finding, oldest first",
    role: 'viewer',
    query: listQuery,
    reply: pageOf(commentSchema),
    handle: ({ sql, params, query }) =>
      selectPage<Comment>(sql, query, {
        columns: commentColumns(sql),
        from: sql`tracker_comments`,
        where: [sql`finding_id = ${params.finding_id}`],
        order: sql`id`,
      }),
  }),
  operation({
    route: 'POST /findings/{finding_id}/comments',
    summary: 'Comment on a finding',
    role: 'member',
    body: z.strictObject({
      body: text(MAX_COMMENT_LENGTH).trim().min(1).describe('Markdown. The client never sees it'),
    }),
    reply: commentSchema,
    status: 201,
    async handle({ sql, caller, pentest, params, body }) {
      const row = { ...body, ...authorOf(caller), pentest_id: pentest.id, finding_id: params.finding_id };
      const [comment] = await sql<
        [Comment]
      >`insert into tracker_comments ${sql(row)} returning ${commentColumns(sql)}`;
      return comment;
    },
  }),
  operation({
    route: 'DELETE /findings/{finding_id}/comments/{comment_id}',
    summary: 'Delete your comment or, as an admin, any',
    role: 'member',
    async handle({ sql, caller, params }) {
      const { count } =
        await sql`delete from tracker_comments where id = ${params.comment_id} and ${deletableBy(sql, caller)}`;
      if (count === 0) throw new Refusal('forbidden', "Only an admin can delete someone else's comment");
    },
  }),
];
