import { Crosshair } from 'lucide-preact';
import type { JSX } from 'preact';
import { useCanEdit, usePentest } from '../../data/session.ts';
import { engagementHref } from '../../navigation/links.ts';
import { Button } from '../../ui/button.tsx';
import { Empty } from '../../ui/feedback.tsx';

export const LIFTS = 'This lifts an exclusion: whatever else is in scope and covers it can then be scanned.';

export function NothingMarked({ title }: { title: string }): JSX.Element {
  const href = engagementHref(usePentest().id, 'scope', { tab: 'paste' });
  return (
    <Empty
      icon={Crosshair}
      title={title}
      action={useCanEdit() && <Button href={href}>Paste the client's list</Button>}
    >
      Only what is marked in scope can be scanned, and an exclusion always wins.
    </Empty>
  );
}
