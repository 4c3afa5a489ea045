import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ReplyOf } from '../../../../client/tracker.ts';
import { atLeast, lowerOf, type Role, roles } from '../../../../tracker/operations/roles.ts';
import { api, serverUrl } from '../../data/client.ts';
import { useCreationKey } from '../../data/creation-key.ts';
import { AlreadyCreated, unlessGone } from '../../data/retries.ts';
import { useIdentity } from '../../data/session.ts';
import { CopyButton } from '../../ui/button.tsx';
import { CancelButton, Dialog } from '../../ui/dialog.tsx';
import { Checkbox, SelectField, TextField } from '../../ui/fields.tsx';
import { type Entries, Form } from '../../ui/form.tsx';
import { CodeBlock } from '../../ui/layout.tsx';
import { NewKeyDialog } from '../../ui/new-key.tsx';
import { mcpSnippets } from './mcp-snippets.ts';

type NewKey = ReplyOf<'POST /api-keys'>;

const DAY_MS = 86_400_000;
const LIFETIMES = [
  ['1', 'In a day'],
  ['7', 'In 7 days'],
  ['30', 'In 30 days'],
  ['90', 'In 90 days'],
  ['365', 'In a year'],
  ['', 'Never'],
] as const;

function IssuedKey({
  issued: { key, pentest_id },
  onClose,
}: {
  issued: NewKey;
  onClose(): void;
}): JSX.Element {
  const snippets = mcpSnippets({
    url: serverUrl,
    key,
    pentestId: pentest_id,
    serverPath: useIdentity().binary_path,
  });
  const [chosen, setChosen] = useState(0);
  const { where, text = '' } = snippets[chosen] ?? {};
  return (
    <NewKeyDialog
      title="Your new API key"
      secret={key}
      onClose={onClose}
      extra={<CopyButton text={text}>Copy snippet</CopyButton>}
    >
      <SelectField
        label="MCP client"
        hint={where}
        choices={snippets.map(({ client }, at) => [String(at), client] as const)}
        chosen={String(chosen)}
        onChoose={(at) => setChosen(Number(at))}
      />
      <CodeBlock>{text}</CodeBlock>
    </NewKeyDialog>
  );
}

export function KeyDialog({
  engagements,
  onClose,
}: {
  engagements: Map<string, string>;
  onClose(): void;
}): JSX.Element {
  const own = useIdentity().role;
  const [issued, setIssued] = useState<NewKey | undefined>(undefined);
  const [pentest, setPentest] = useState('');
  const [role, setRole] = useState<Role>('member');
  const [days, setDays] = useState('30');
  const creationKey = useCreationKey('api-key');
  if (issued) return <IssuedKey issued={issued} onClose={onClose} />;

  const highest = pentest ? lowerOf(own, 'member') : own;
  async function issue(entries: Entries): Promise<void> {
    const body = {
      name: entries.text('name'),
      role: lowerOf(role, highest),
      pentest_id: pentest ? Number(pentest) : null,
      can_change_scope: entries.checked('can_change_scope'),
      can_publish: entries.checked('can_publish'),
      expires_at: days ? new Date(Date.now() + Number(days) * DAY_MS).toISOString() : null,
    };
    const create = (): Promise<NewKey> =>
      api.call('POST /api-keys', { body, headers: creationKey.headers() });
    const created = await create().catch(async (error) => {
      if (!(error instanceof AlreadyCreated)) throw error;
      // An earlier attempt arrived, and nobody saw that key's secret.
      await api.call('DELETE /api-keys/{key_id}', { key_id: error.id }).catch(unlessGone);
      creationKey.forget();
      return create();
    });
    creationKey.forget();
    setIssued(created);
  }
  return (
    <Dialog title="New API key" onClose={onClose}>
      <Form submit="Create key" onSubmit={issue} extra={<CancelButton />}>
        <TextField label="Name" name="name" required placeholder="What will use it" />
        <SelectField
          label="Engagement"
          hint="Give an agent a key for one engagement. The server then keeps it there."
          choices={[['', 'All engagements'], ...engagements]}
          chosen={pentest}
          onChoose={setPentest}
        />
        <div class="fields">
          <SelectField
            label="Role"
            choices={roles.filter((each) => atLeast(highest, each))}
            chosen={lowerOf(role, highest)}
            onChoose={(value) => setRole(value as Role)}
          />
          <SelectField label="Expires" choices={LIFETIMES} chosen={days} onChoose={setDays} />
        </div>
        {pentest && role !== 'viewer' && (
          <>
            <Checkbox
              label="May widen the scope"
              name="can_change_scope"
              hint="Without this, it cannot bring new targets into scope."
            />
            <Checkbox
              label="May publish findings"
              name="can_publish"
              hint="Without this, it writes drafts, and its other changes to findings wait for a person to accept them."
            />
          </>
        )}
      </Form>
    </Dialog>
  );
}
