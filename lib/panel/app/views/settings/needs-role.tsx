import { Lock } from 'lucide-preact';
import type { JSX } from 'preact';
import type { Role } from '../../../../tracker/operations/roles.ts';
import { Empty } from '../../ui/feedback.tsx';
import { Page } from '../../ui/layout.tsx';

/** For someone who follows a link to a page that their menu does not have. */
export function NeedsRole({ title, least }: { title: string; least: Role }): JSX.Element {
  return (
    <Page title={title}>
      <Empty icon={Lock} title={`This page needs the ${least} role`}>
        An owner of the organization can change your role.
      </Empty>
    </Page>
  );
}
