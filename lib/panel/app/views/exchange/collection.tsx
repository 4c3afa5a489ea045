import { Lock } from 'lucide-preact';
import type { JSX } from 'preact';
import type { CollectionAddress } from '../../../../client/taxii2.ts';
import { serverUrl } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import type { ViewProps } from '../../navigation/routes.ts';
import { CopyButton } from '../../ui/button.tsx';
import { Empty, Loaded } from '../../ui/feedback.tsx';
import { Page } from '../../ui/layout.tsx';
import { Blocklists } from './blocklists.tsx';
import { exchange } from './connection.ts';
import { Objects } from './objects.tsx';
import { RequireSignIn } from './sign-in.tsx';
import { BundleUpload } from './upload.tsx';

function Collection({ address }: { address: CollectionAddress }): JSX.Element {
  const load = useLoad(() => exchange.taxii2.collection(address), [address]);
  const url = `${serverUrl}/taxii2/${address.root}/collections/${address.collection}/`;
  return (
    <Page
      title={load.data?.title ?? 'Collection'}
      parent={{ label: 'Intelligence', href: '#/intelligence' }}
      actions={<CopyButton text={url}>Copy TAXII address</CopyButton>}
    >
      <Loaded load={load}>
        {({ description, can_read, can_write }) => (
          <>
            {description && <p class="muted prewrap">{description}</p>}
            {can_write && <BundleUpload address={address} />}
            {can_read && <Blocklists collectionUrl={url} />}
            {can_read ? (
              <Objects address={address} />
            ) : (
              <Empty icon={Lock} title="Your account may not read this collection">
                An administrator can give it that right.
              </Empty>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

export default function CollectionPage({ params: { root = '', collection = '' } }: ViewProps): JSX.Element {
  return <RequireSignIn>{() => <Collection address={{ root, collection }} />}</RequireSignIn>;
}
