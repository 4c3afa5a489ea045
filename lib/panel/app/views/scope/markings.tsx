import { Crosshair } from 'lucide-preact';
import type { JSX } from 'preact';
import type { Scope } from '../../../../tracker/scope/decision.ts';
import { useCanEdit, usePentest } from '../../data/session.ts';
import { engagementHref } from '../../navigation/links.ts';
import { Button } from '../../ui/button.tsx';
import { Empty } from '../../ui/feedback.tsx';
import { Badge, Word } from '../../ui/status.tsx';

export const LIFT_WARNING =
  'This lifts an exclusion: whatever else is in scope and covers it can then be scanned.';

export interface Marked {
  scope: Scope;
  effective_scope: Scope;
}

export function RangeScope({ scope, effective_scope }: Marked): JSX.Element {
  return scope === effective_scope ? <Word value={scope} /> : <Badge tone="bad">Overruled: out</Badge>;
}

/** An undecided asset takes its scope from other markings, which overrules nothing. */
export function AssetScope({ scope, effective_scope, kept_out }: Marked & { kept_out?: true }): JSX.Element {
  if (kept_out) return <Badge tone="bad">Kept out</Badge>;
  return (
    <RangeScope scope={scope === 'undecided' ? effective_scope : scope} effective_scope={effective_scope} />
  );
}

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
