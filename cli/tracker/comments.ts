import type { ItemOf } from '../../lib/client/tracker.ts';
import type { Command } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { findFinding } from './finding-lookup.ts';
import { authorOf, collect, idOf, indented, linesOf } from './listing.ts';
import { longText } from './long-text.ts';
import type { Workspace } from './workspace.ts';

const COMMENTS = 'GET /findings/{finding_id}/comments';

export function describeComment(comment: ItemOf<typeof COMMENTS>): string[] {
  const { id, created_at, username, key_name, body } = comment;
  return [`Comment ${id}: ${created_at} by ${authorOf(username, key_name)}`, ...indented(linesOf(body))];
}

export const commentCommands: Command<Workspace>[] = [
  {
    name: 'comment list',
    operands: '<finding>',
    summary: "List the team's comments on a finding",
    examples: ['ACME-007'],
    async run(input, output, connect) {
      const workspace = await connect();
      const { id: finding_id } = await findFinding(workspace, input.operands[0]);
      output.table('comment', await collect(workspace.tracker.items(COMMENTS, { finding_id })), {
        ID: (comment) => comment.id,
        CREATED: (comment) => comment.created_at,
        BY: (comment) => authorOf(comment.username, comment.key_name),
        COMMENT: (comment) => comment.body,
      });
    },
  },
  {
    name: 'comment add',
    operands: '<finding>',
    summary: 'Comment on a finding; the client never sees it',
    options: {
      '--body <text>': 'Markdown',
      '--body-file <file>': 'The same from a file; - is standard input',
    },
    examples: ['ACME-007 --body "Please add the request"'],
    async run(input, output, connect) {
      const text = await longText(input, 'body');
      if (!text) throw new UsageError('Give the comment with --body or --body-file');
      const workspace = await connect();
      const { id: finding_id, ref } = await findFinding(workspace, input.operands[0]);
      const comment = await workspace.tracker.call('POST /findings/{finding_id}/comments', {
        finding_id,
        body: { body: text },
      });
      output.result(comment, `Added comment ${comment.id} to ${ref}`);
    },
  },
  {
    name: 'comment delete',
    operands: '<finding> <id>',
    summary: 'Delete your comment or, as an admin, any',
    options: { '--yes': 'Confirm (required)' },
    examples: ['ACME-007 5 --yes'],
    async run(input, output, connect) {
      const comment_id = idOf(input.operands[1], 'comment list');
      if (!input.flag('yes')) throw new UsageError('This cannot be undone; add --yes to confirm');
      const workspace = await connect();
      const { id: finding_id } = await findFinding(workspace, input.operands[0]);
      await workspace.tracker.call('DELETE /findings/{finding_id}/comments/{comment_id}', {
        finding_id,
        comment_id,
      });
      output.result({ id: comment_id }, `Deleted comment ${comment_id}`);
    },
  },
];
