import { Fingerprint } from 'lucide-preact';
import type { JSX } from 'preact';
import type { ReplyOf } from '../../../../client/tracker.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { beginLink, passwordsAreOn, signOnOffer } from '../../data/sign-on.ts';
import { Empty, Loaded, Notice } from '../../ui/feedback.tsx';
import { TextField } from '../../ui/fields.tsx';
import { Form } from '../../ui/form.tsx';
import { Card, Page } from '../../ui/layout.tsx';

type Account = ReplyOf<'GET /account/identity'>;

function Linked({
  linked,
  canUnlink,
}: {
  linked: NonNullable<Account['linked']>;
  canUnlink: boolean;
}): JSX.Element {
  return (
    <Card title="Your account is linked">
      <p>
        You sign in as <strong>{linked.label ?? linked.subject}</strong> at {linked.issuer}
      </p>
      {canUnlink ? (
        <Form submit="Unlink" danger onSubmit={() => api.call('DELETE /account/identity')}>
          <p class="muted">After unlinking you sign in with your password, and your other sessions end.</p>
        </Form>
      ) : (
        <p class="muted">This is your only way to sign in, so it cannot be unlinked.</p>
      )}
    </Card>
  );
}

function Unlinked({ name, hasPassword }: { name: string; hasPassword: boolean }): JSX.Element {
  return (
    <Card title="Link your account">
      {!(passwordsAreOn() && hasPassword) && (
        <Notice tone="warn">You cannot sign in again until your account is linked.</Notice>
      )}
      {hasPassword ? (
        <Form
          submit={`Link with ${name}`}
          onSubmit={(entries) => beginLink(entries.text('current_password'))}
        >
          <p class="muted">Give your Parapet password, then sign in at the identity provider.</p>
          <TextField
            label="Current password"
            name="current_password"
            type="password"
            autocomplete="current-password"
            required
          />
        </Form>
      ) : (
        <p>
          You have no password to prove that it is you. Ask the operator to run{' '}
          <code>parapet link-identity</code>.
        </p>
      )}
    </Card>
  );
}

export default function SingleSignOn(): JSX.Element {
  const offer = signOnOffer.get();
  const account = useLoad(() => api.call('GET /account/identity'), []);
  return (
    <Page title="Single sign-on" narrow>
      {offer ? (
        <Loaded load={account}>
          {({ linked, has_password }) =>
            linked ? (
              <Linked linked={linked} canUnlink={has_password && passwordsAreOn()} />
            ) : (
              <Unlinked name={offer.name} hasPassword={has_password} />
            )
          }
        </Loaded>
      ) : (
        <Empty icon={Fingerprint} title="This server has no identity provider">
          The operator can name one in the <code>oidc</code> settings.
        </Empty>
      )}
    </Page>
  );
}
