import { Plus, X } from 'lucide-preact';
import type { JSX } from 'preact';
import { useId } from 'preact/hooks';
import { labelOf } from '../../../../formats/text/words.ts';
import { weekdays } from '../../../../tracker/vocabularies.ts';
import { changesFrom } from '../../data/changes.ts';
import { api } from '../../data/client.ts';
import { useDraft } from '../../data/draft.ts';
import { type Pentest, useCanEdit, usePentest } from '../../data/session.ts';
import { Button, DiscardButton } from '../../ui/button.tsx';
import { ClientReads } from '../../ui/client-reads.tsx';
import { fieldError } from '../../ui/failure-text.ts';
import { Checkbox, Problem, SelectField, TextField } from '../../ui/fields.tsx';
import { type Entries, Form } from '../../ui/form.tsx';
import { formatDate } from '../../ui/format.ts';
import { Card, Facts } from '../../ui/layout.tsx';
import { useSharedRecord } from '../../ui/shared-record.tsx';
import { readPorts, writePorts } from './ports.ts';

type Window = Pentest['scan_windows'][number];
type Rules = Pick<Pentest, 'time_zone' | 'scan_windows'> & { ports: string };

type Stored = Pick<Pentest, 'time_zone' | 'scan_windows' | 'excluded_ports'>;

interface Draft {
  base: Stored;
  rules: Rules;
}

const OFFICE_HOURS: Window = { days: weekdays.slice(0, 5), from: '09:00', to: '17:00' };

function WindowFields({
  window,
  number,
  onChange,
}: {
  window: Window;
  number: number;
  onChange(...next: Window[]): void;
}): JSX.Element {
  const id = useId();
  const toggle = (day: string): void =>
    onChange({ ...window, days: weekdays.filter((each) => window.days.includes(each) !== (each === day)) });
  // A time input cannot hold 24:00.
  const time = (end: 'from' | 'to'): JSX.Element => (
    <input
      aria-label={labelOf(end)}
      size={5}
      required
      pattern="([01]\d|2[0-3]):[0-5]\d|24:00"
      title="A time such as 09:00"
      value={window[end]}
      onInput={(event) => onChange({ ...window, [end]: event.currentTarget.value })}
    />
  );
  return (
    <fieldset
      id={id}
      name={`scan_windows[${number - 1}]`}
      class="row scope-window"
      aria-label={`Window ${number}`}
      tabIndex={-1}
    >
      {weekdays.map((day) => (
        <Checkbox
          key={day}
          label={labelOf(day)}
          checked={window.days.includes(day)}
          onChange={() => toggle(day)}
        />
      ))}
      <span class="row push">
        {time('from')} to {time('to')}
        <Button kind="quiet" icon={X} label={`Remove window ${number}`} onClick={() => onChange()} />
      </span>
      <Problem controlId={id} />
    </fieldset>
  );
}

function describeWindow({ days, from, to }: Window): string {
  return `${days.length === weekdays.length ? 'Every day' : days.map(labelOf).join(', ')}, ${from} to ${to}`;
}

function rulesOf({ time_zone, scan_windows, excluded_ports }: Stored): Rules {
  return { time_zone, scan_windows, ports: writePorts(excluded_ports) };
}

export function Windows(): JSX.Element {
  const pentest = usePentest();
  const { id, time_zone, scan_windows, excluded_ports, starts_on, ends_on } = pentest;
  const canEdit = useCanEdit();
  const [draft, setDraft] = useDraft<Draft>(`scan-rules:${id}`);
  const stored = rulesOf(pentest);

  if (!draft || !canEdit) {
    const windows = scan_windows.map((window, at) => <div key={at}>{describeWindow(window)}</div>);
    return (
      <Card
        title="When scans may run"
        actions={
          canEdit && (
            <Button
              onClick={() => setDraft({ base: { time_zone, scan_windows, excluded_ports }, rules: stored })}
            >
              Edit
            </Button>
          )
        }
      >
        <Facts
          facts={[
            ['From', starts_on && formatDate(starts_on)],
            ['Until', ends_on && formatDate(ends_on)],
            ['Test windows', windows.length > 0 ? windows : 'At any time'],
            ['Time zone', time_zone],
            ['Excluded ports', stored.ports || 'None'],
          ]}
        />
      </Card>
    );
  }

  return <RulesForm draft={draft} setDraft={setDraft} />;
}

function RulesForm({
  draft: { base, rules },
  setDraft,
}: {
  draft: Draft;
  setDraft(draft: Draft | undefined): void;
}): JSX.Element {
  const pentest_id = usePentest().id;
  const change = (changes: Partial<Rules>): void => setDraft({ base, rules: { ...rules, ...changes } });
  const shared = useSharedRecord('these rules', base, {
    // A window's hours are in the time zone.
    together: ['scan_windows', 'time_zone'],
    views: {
      scan_windows: {
        label: 'Test windows',
        describe: (windows: Window[]) => windows.map(describeWindow).join('\n') || 'At any time',
        take: (scan_windows: Window[]) => change({ scan_windows }),
      },
      excluded_ports: {
        label: 'Excluded ports',
        describe: writePorts,
        take: (ports: number[]) => change({ ports: writePorts(ports) }),
      },
    },
  });
  async function save({ form }: Entries): Promise<void> {
    const dayless = rules.scan_windows.findIndex(({ days }) => days.length === 0);
    if (dayless >= 0) throw fieldError(`scan_windows[${dayless}]`, 'needs at least one day.');
    const { ports, ...times } = rules;
    await shared.save(form, { ...times, excluded_ports: readPorts('excluded_ports', ports) }, (body) =>
      api.call('PATCH /pentests/{pentest_id}', { pentest_id, body }),
    );
    setDraft(undefined);
  }
  const zones = [...new Set([rules.time_zone, 'UTC', ...Intl.supportedValuesOf('timeZone')])].sort();
  return (
    <Card title="When scans may run">
      <Form
        submit={shared.submit}
        onSubmit={save}
        extra={
          <DiscardButton
            unsaved={Object.keys(changesFrom(rulesOf(base), rules)).length > 0}
            onDiscard={() => setDraft(undefined)}
          />
        }
      >
        {rules.scan_windows.map((window, at) => (
          <WindowFields
            key={at}
            window={window}
            number={at + 1}
            onChange={(...next) => change({ scan_windows: rules.scan_windows.toSpliced(at, 1, ...next) })}
          />
        ))}
        <div class="row">
          <Button icon={Plus} onClick={() => change({ scan_windows: [...rules.scan_windows, OFFICE_HOURS] })}>
            Add a window
          </Button>
          <small>
            Without one, scans run at any time. A window that passes midnight belongs to the day it opens.
          </small>
        </div>
        <div class="fields">
          <SelectField
            label="Time zone"
            name="time_zone"
            choices={zones.map((zone) => [zone, zone] as const)}
            chosen={rules.time_zone}
            onChoose={(zone) => change({ time_zone: zone })}
          />
          <TextField
            label="Excluded ports"
            hint="Never scanned. Such as 515, 9100-9107"
            value={rules.ports}
            onInput={(event) => change({ ports: event.currentTarget.value })}
          />
        </div>
        <ClientReads what="the windows, their time zone and the excluded ports" />
        {shared.conflicts}
      </Form>
    </Card>
  );
}
