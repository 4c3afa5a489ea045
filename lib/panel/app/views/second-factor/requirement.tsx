import type { JSX } from 'preact';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { useIdentity } from '../../data/session.ts';
import { ActionButton } from '../../ui/button.tsx';
import { Failure } from '../../ui/feedback.tsx';
import { Card } from '../../ui/layout.tsx';

/** The owner's switch. */
export function Requirement(): JSX.Element {
  const { id: org_id, slug } = useIdentity().org;
  const { data, error, reload } = useLoad(() => api.call('GET /orgs', { query: { slug } }), [slug]);
  const required = data?.items[0]?.require_second_factor;
  const toggle = (): unknown =>
    api.call('PATCH /orgs/{org_id}', { org_id, body: { require_second_factor: !required } });
  const button = data && (
    <ActionButton action={toggle}>{required ? 'Stop requiring it' : 'Require it'}</ActionButton>
  );
  return (
    <Card title="Second factor" actions={button}>
      <Failure error={error} retry={reload} />
      <p aria-live="polite">{data && `A second factor is ${required ? 'required' : 'optional'}.`}</p>
      <p class="muted">
        While it is required, <a href="#/settings/members">members</a> who have none must set one up before
        they go on. API keys keep working.
      </p>
    </Card>
  );
}
