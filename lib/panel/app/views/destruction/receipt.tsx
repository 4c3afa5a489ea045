import type { JSX } from 'preact';
import { serverUrl } from '../../data/client.ts';
import { Notice } from '../../ui/feedback.tsx';

const STORAGE_KEY = 'destruction-receipt';

/** Destroying an organization ends the session, so the link waits for the sign-in page. */
export function keepReceipt(reply: Response): void {
  const { search } = new URL(reply.headers.get('Location') ?? '', serverUrl);
  sessionStorage.setItem(STORAGE_KEY, search);
}

export function ReceiptNotice(): JSX.Element | null {
  const search = sessionStorage.getItem(STORAGE_KEY);
  if (!search) return null;
  return (
    <Notice>
      <span>
        The organization is destroyed. Keep the link to its{' '}
        <a href={`${serverUrl}/api/v1/destructions/receipt.html${search}`}>record of destruction</a>, which
        needs no sign-in.
      </span>
    </Notice>
  );
}
