import type { JSX } from 'preact';
import { BLOCKLIST_KINDS, type BlocklistKind } from '../../../../taxii/blocklist/kinds.ts';
import { CopyButton } from '../../ui/button.tsx';

const NOUNS: Record<BlocklistKind, string> = { ip: 'IP', domain: 'domain', url: 'URL', sha256: 'SHA-256' };

/** The addresses that devices fetch. */
export function Blocklists({ collectionUrl }: { collectionUrl: string }): JSX.Element {
  return (
    <details>
      <summary>Blocklists for firewalls and DNS filters</summary>
      <div class="stack">
        <p class="muted">
          Each address lists the values that are in force, one a line. A device signs in with an account's
          username and a key as the password, unless the collection is public. For the source, confidence and
          expiry, change <code>.txt</code> to <code>.csv</code>.
        </p>
        {BLOCKLIST_KINDS.map((kind) => {
          const url = `${collectionUrl}blocklist.txt?kind=${kind}`;
          return (
            <div key={kind} class="row">
              <code class="grow prewrap">{url}</code>
              <CopyButton text={url}>{`Copy ${NOUNS[kind]} list address`}</CopyButton>
            </div>
          );
        })}
      </div>
    </details>
  );
}
