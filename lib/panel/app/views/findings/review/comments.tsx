import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { ReplyOf } from '../../../../../client/tracker.ts';
import { api } from '../../../data/client.ts';
import { useCreationKey } from '../../../data/creation-key.ts';
import { useDraft } from '../../../data/draft.ts';
import { useLoad } from '../../../data/load.ts';
import { AlreadyCreated, unlessGone } from '../../../data/retries.ts';
import { useCanEdit, useHasRoleHere, useIdentity } from '../../../data/session.ts';
import { ActionButton } from '../../../ui/button.tsx';
import { DeleteButton } from '../../../ui/dialog.tsx';
import { Failure, Notice } from '../../../ui/feedback.tsx';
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

function removeComment(finding_id: number, comment_id: number): Promise<unknown> {
  return api.call('DELETE /findings/{finding_id}/comments/{comment_id}', { finding_id, comment_id });
}

function NewComment({ finding_id }: { finding_id: number }): JSX.Element {
  const [text = '', setText] = useDraft<string>(`comment:${finding_id}`);
  const typed = useRef(text);
  typed.current = text;
  const key = useCreationKey(`comment:${finding_id}`);
  // The text may be a correction of this comment or a new one, and only its author knows which.
  const [earlierId, setEarlierId] = useState<number>();
  async function send(): Promise<void> {
    const input = { finding_id, body: { body: text }, headers: key.headers() };
    try {
      await api.call('POST /findings/{finding_id}/comments', input);
      setEarlierId(undefined);
      // What was typed while it was being sent stays.
      setText(typed.current.replace(text, '').trimStart() || undefined);
    } catch (error) {
      if (!(error instanceof AlreadyCreated)) throw error;
      setEarlierId(error.id);
    }
    key.forget();
  }
  async function replace(id: number): Promise<void> {
    await removeComment(finding_id, id).catch(unlessGone);
    await send();
  }
  function edit(next: string): void {
    setText(next || undefined);
    if (next) return;
    key.forget();
    setEarlierId(undefined);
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
        onInput={(event) => edit(event.currentTarget.value)}
      />
      {earlierId && (
        <Notice tone="warn">
          <span class="grow">
            Your earlier text was posted, although its reply was lost. Replace it with this text, or add this
            as another comment.
          </span>
          <ActionButton action={() => replace(earlierId)}>Replace it</ActionButton>
        </Notice>
      )}
    </Form>
  );
}

export function Comments({ findingId: finding_id }: { findingId: number }): JSX.Element | null {
  const canEdit = useCanEdit();
  const isAdmin = useHasRoleHere('admin');
  const { user } = useIdentity();
  const { data: comments = [], error, reload } = useLoad(() => listComments(finding_id), [finding_id]);
  if (!canEdit && !error && comments.length === 0) return null;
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
                  <DeleteButton
                    what={`${comment.username}’s comment`}
                    action={() => removeComment(finding_id, comment.id)}
                  />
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
