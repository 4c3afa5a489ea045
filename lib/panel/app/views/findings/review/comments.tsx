import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import type { ReplyOf } from '../../../../../client/tracker.ts';
import { api } from '../../../data/client.ts';
import { useDraft } from '../../../data/draft.ts';
import { useLoad } from '../../../data/load.ts';
import { useCanEdit, useHasRole, useIdentity } from '../../../data/session.ts';
import { DeleteButton } from '../../../ui/dialog.tsx';
import { Failure } from '../../../ui/feedback.tsx';
import { TextArea } from '../../../ui/fields.tsx';
import { Form } from '../../../ui/form.tsx';
import { Markdown } from '../../../ui/markdown.tsx';
import { Time } from '../../../ui/status.tsx';
import { Author } from '../author.tsx';

type Comment = ReplyOf<'POST /findings/{finding_id}/comments'>;

async function listComments(finding_id: number): Promise<Comment[]> {
  const comments: Comment[] = [];
  for await (const comment of api.items('GET /findings/{finding_id}/comments', { finding_id }))
    comments.push(comment);
  return comments;
}

function NewComment({ finding_id }: { finding_id: number }): JSX.Element {
  const [text = '', setText] = useDraft<string>(`comment:${finding_id}`);
  const typed = useRef(text);
  typed.current = text;
  async function send(): Promise<void> {
    await api.call('POST /findings/{finding_id}/comments', { finding_id, body: { body: text } });
    // What was typed while it was being sent stays.
    setText(typed.current.replace(text, '').trimStart() || undefined);
  }
  return (
    <Form submit="Comment" what="Your comment" typesAhead onSubmit={send}>
      <TextArea
        label="Add a comment"
        name="body"
        hint="Markdown. The client never sees it."
        rows={2}
        required
        value={text}
        onInput={(event) => setText(event.currentTarget.value || undefined)}
      />
    </Form>
  );
}

export function Comments({ findingId: finding_id }: { findingId: number }): JSX.Element | null {
  const canEdit = useCanEdit();
  const isAdmin = useHasRole('admin');
  const { user } = useIdentity();
  const { data: comments = [], error, reload } = useLoad(() => listComments(finding_id), [finding_id]);
  if (!canEdit && !error && comments.length === 0) return null;
  const remove = (comment_id: number): Promise<unknown> =>
    api.call('DELETE /findings/{finding_id}/comments/{comment_id}', { finding_id, comment_id });
  return (
    <section class="stack finding-section">
      <h2>Comments</h2>
      <Failure error={error} retry={reload} />
      {comments.length > 0 && (
        <ul class="records" aria-label="Comments">
          {comments.map((comment) => (
            <li key={comment.id}>
              <div class="row record-actions">
                <span class="grow muted">
                  <Author {...comment} /> · <Time at={comment.created_at} />
                </span>
                {canEdit && (isAdmin || comment.user_id === user.id) && (
                  <DeleteButton what={`${comment.username}’s comment`} action={() => remove(comment.id)} />
                )}
              </div>
              <Markdown text={comment.body} />
            </li>
          ))}
        </ul>
      )}
      {canEdit && <NewComment finding_id={finding_id} />}
    </section>
  );
}
