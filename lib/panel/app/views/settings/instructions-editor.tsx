import { Pencil, RotateCcw } from 'lucide-preact';
import type { JSX } from 'preact';
import { useContext } from 'preact/hooks';
import type { ReplyOf } from '../../../../client/tracker.ts';
import { api } from '../../data/client.ts';
import { useDraft } from '../../data/draft.ts';
import { useLoad } from '../../data/load.ts';
import { PentestContext, useHasRoleHere, useIdentity } from '../../data/session.ts';
import { readVersion, saveOver, type Version, type Versioned, writeIfCurrent } from '../../data/versions.ts';
import { Button } from '../../ui/button.tsx';
import { DeleteButton } from '../../ui/dialog.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { Card } from '../../ui/layout.tsx';
import { Markdown } from '../../ui/markdown.tsx';
import { type TextDraft, TextForm } from '../../ui/text-form.tsx';

type Instructions = ReplyOf<'GET /org/rt-instructions'>;

/** Writing null resets them. */
function storeOf(pentest_id: number | undefined): Versioned<Instructions, string | null> {
  if (pentest_id === undefined)
    return {
      read: () => readVersion(api.send('GET /org/rt-instructions')),
      write: (content, headers) => api.call('PUT /org/rt-instructions', { body: { content }, headers }),
    };
  return {
    read: () => readVersion(api.send('GET /pentests/{pentest_id}/rt-instructions', { pentest_id })),
    write: (content, headers) =>
      api.call('PUT /pentests/{pentest_id}/rt-instructions', { pentest_id, body: { content }, headers }),
  };
}

const TITLES = {
  default: 'Default instructions',
  org: "The organization's instructions",
  pentest: "This engagement's instructions",
};

/** An engagement's instructions or, without one, the organization's. */
export function InstructionsEditor({ pentestId }: { pentestId?: number }): JSX.Element {
  const store = storeOf(pentestId);
  const load = useLoad(store.read, [pentestId]);
  const [draft, setDraft] = useDraft<TextDraft>(`instructions:${useIdentity().org.id}:${pentestId ?? ''}`);
  const isArchived = useContext(PentestContext)?.status === 'archived';
  const canEdit = useHasRoleHere(pentestId ? 'member' : 'admin') && !isArchived;

  async function reset(shown: Version<Instructions>): Promise<void> {
    if (await writeIfCurrent(shown, (headers) => store.write(null, headers))) return;
    load.reload();
    throw new Error(
      'Someone has just changed the instructions. Cancel, and read them before you reset them.',
    );
  }

  return (
    <Loaded load={load}>
      {(version) => {
        const { content, source } = version.data;
        if (draft && canEdit) {
          const save = (text: string): Promise<boolean> =>
            saveOver(store, version, (latest) =>
              [content, text].includes(latest.content) ? text : undefined,
            );
          return (
            <Card title={TITLES[pentestId ? 'pentest' : 'org']}>
              <TextForm
                label="Instructions"
                rows={20}
                stored={content}
                {...{ draft, setDraft, save }}
                reload={load.reload}
              />
            </Card>
          );
        }
        const actions = canEdit && (
          <>
            {source === (pentestId ? 'pentest' : 'org') && (
              <DeleteButton
                verb="Reset"
                what="the instructions"
                icon={RotateCcw}
                action={() => reset(version)}
                consequence={`This text is deleted, and the ${pentestId ? "organization's" : 'default'} instructions apply again.`}
              >
                Reset
              </DeleteButton>
            )}
            <Button
              icon={Pencil}
              label="Edit instructions"
              onClick={() => setDraft({ base: content, text: content })}
            >
              Edit
            </Button>
          </>
        );
        return (
          <Card title={TITLES[source]} actions={actions}>
            <Markdown text={content} />
          </Card>
        );
      }}
    </Loaded>
  );
}
