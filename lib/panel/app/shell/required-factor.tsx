import type { JSX } from 'preact';
import { api } from '../data/client.ts';
import { useLoad } from '../data/load.ts';
import type { Identity } from '../data/session.ts';
import { navigate } from '../navigation/location.ts';
import { ActionButton } from '../ui/button.tsx';
import { DeleteButton } from '../ui/dialog.tsx';
import { Loaded } from '../ui/feedback.tsx';
import { startOver } from '../views/settings/start-over.ts';
import { askToSignOut } from './sidebar.tsx';

function WaysOut({ identity: { org, user } }: { identity: Identity }): JSX.Element {
  const orgs = useLoad(() => api.call('GET /orgs', { query: { page_size: 500, sort: 'name' } }), []);
  async function switchTo(org_id: number): Promise<void> {
    await api.call('POST /session/org', { body: { org_id } });
    navigate('#/');
    location.reload();
  }
  const leave = (): unknown =>
    api.call('DELETE /orgs/{org_id}/members/{user_id}', { org_id: org.id, user_id: user.id }).then(startOver);
  return (
    <div class="row">
      {orgs.data?.items
        .filter(({ id }) => id !== org.id)
        .map(({ id, name }) => (
          <ActionButton key={id} action={() => switchTo(id)}>
            Switch to {name}
          </ActionButton>
        ))}
      <ActionButton action={askToSignOut}>Sign out</ActionButton>
      <DeleteButton
        verb="Leave"
        what={org.name}
        icon={undefined}
        consequence="You are signed out, and your API keys here stop working."
        action={leave}
      >
        Leave organization
      </DeleteButton>
    </div>
  );
}

/** All that a member can do in an organization that requires a second factor, while they have none. */
export function RequiredFactor({ identity, onDone }: { identity: Identity; onDone(): void }): JSX.Element {
  const view = useLoad(() => import('../views/second-factor/enrolment.tsx'), [], { once: true });
  return (
    <>
      <p>{identity.org.name} requires a second factor of its members.</p>
      <Loaded load={view}>
        {({ Enrolment }) => (
          <Enrolment onDone={onDone}>
            <WaysOut identity={identity} />
          </Enrolment>
        )}
      </Loaded>
    </>
  );
}
