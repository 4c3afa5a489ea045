import type { JSX } from 'preact';
import { Page, type Tab, Tabs } from '../../ui/layout.tsx';
import { Badge } from '../../ui/status.tsx';
import { Accounts } from './accounts.tsx';
import { Audit, Polls } from './audit.tsx';
import { Collections } from './collections.tsx';
import { OwnCredentials } from './credentials.tsx';
import { Feeds } from './feeds/list.tsx';
import { Lookup } from './lookup.tsx';
import { Roots } from './roots.tsx';
import { RequireSignIn, SignOutButton } from './sign-in.tsx';

const LOOKUP_TAB: Tab = { name: 'lookup', label: 'Look up', render: () => <Lookup /> };

export default function ExchangeHome(): JSX.Element {
  return (
    <RequireSignIn>
      {({ username, isAdmin }) => (
        <Page
          title="Intelligence"
          badges={<Badge>{username}</Badge>}
          actions={
            <>
              <OwnCredentials username={username} />
              <SignOutButton />
            </>
          }
        >
          {isAdmin ? (
            <Tabs
              tabs={[
                { name: 'collections', label: 'Collections', render: () => <Collections isAdmin /> },
                LOOKUP_TAB,
                { name: 'feeds', label: 'Feeds', render: () => <Feeds /> },
                { name: 'roots', label: 'API roots', render: () => <Roots /> },
                { name: 'accounts', label: 'Accounts', render: () => <Accounts own={username} /> },
                { name: 'audit', label: 'Audit', render: () => <Audit /> },
                { name: 'polls', label: 'Polls', render: () => <Polls /> },
              ]}
            />
          ) : (
            <Tabs
              tabs={[
                { name: 'collections', label: 'Collections', render: () => <Collections isAdmin={false} /> },
                LOOKUP_TAB,
              ]}
            />
          )}
        </Page>
      )}
    </RequireSignIn>
  );
}
