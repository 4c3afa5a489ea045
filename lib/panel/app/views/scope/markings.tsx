import { Crosshair, Pencil, Plus } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ItemOf } from '../../../../client/tracker.ts';
import { scopes } from '../../../../tracker/vocabularies.ts';
import { api } from '../../data/api.ts';
import { changesFrom } from '../../data/changes.ts';
import { useCanEdit, usePentest } from '../../data/session.ts';
import { assetHref, engagementHref } from '../../navigation/links.ts';
import { Button } from '../../ui/button.tsx';
import { DeleteButton, DialogButton, FormDialog } from '../../ui/dialog.tsx';
import { Empty } from '../../ui/feedback.tsx';
import { SelectField, TextArea, TextField } from '../../ui/fields.tsx';
import type { Entries } from '../../ui/form.tsx';
import { formatCount } from '../../ui/format.ts';
import { List } from '../../ui/list.tsx';
import { Badge, Word } from '../../ui/status.tsx';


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

