import { Pause, Play } from 'lucide-preact';
import type { JSX } from 'preact';
import { api } from '../../data/client.ts';
import { useCanEdit, usePentest } from '../../data/session.ts';
import { ActionButton } from '../../ui/button.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { Page, type Tab, Tabs } from '../../ui/layout.tsx';
import { CheckValue, KeptOut } from './check.tsx';
import { Paste } from './list/paste.tsx';
import { RangeMap } from './map.tsx';
import { Names } from './marked-names.tsx';
import { useOutcome } from './outcome.tsx';
import { Ranges } from './ranges.tsx';
import { Windows } from './windows.tsx';
import './scope.css';

export default function ScopePage(): JSX.Element {
  const { id, scans_paused } = usePentest();
  const canEdit = useCanEdit();
  const [outcome, onOutcome] = useOutcome('scope');
  const tabs: Tab[] = [
    { name: 'ranges', label: 'Ranges', render: () => <Ranges onOutcome={onOutcome} /> },
    { name: 'names', label: 'Names and hosts', render: () => <Names /> },
    { name: 'map', label: 'Map', render: () => <RangeMap /> },
    { name: 'check', label: 'Check a value', render: () => <CheckValue /> },
    { name: 'windows', label: 'Test windows', render: () => <Windows /> },
  ];
  const paste: Tab = { name: 'paste', label: 'Paste a list', render: () => <Paste onOutcome={onOutcome} /> };
  const pauseSwitch = (
    <ActionButton
      icon={scans_paused ? Play : Pause}
      action={() =>
        api.call('PATCH /pentests/{pentest_id}', { pentest_id: id, body: { scans_paused: !scans_paused } })
      }
    >
      {scans_paused ? 'Resume scanning' : 'Pause all scanning'}
    </ActionButton>
  );
  return (
    <Page title="Scope" actions={canEdit && pauseSwitch}>
      {scans_paused && (
        <Notice tone="warn">
          Scanning is paused. Running tasks stop, and start again when it is resumed.
        </Notice>
      )}
      {outcome}
      <Tabs tabs={canEdit ? [...tabs, paste] : tabs} />
      <KeptOut />
    </Page>
  );
}
