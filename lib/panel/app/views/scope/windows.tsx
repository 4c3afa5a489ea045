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
import { fieldError } from '../../ui/failure-text.ts';
import { Checkbox, Problem, SelectField, TextField } from '../../ui/fields.tsx';
import { Form } from '../../ui/form.tsx';
import { formatDate } from '../../ui/format.ts';
import { Card, Facts } from '../../ui/layout.tsx';
import { readPorts, writePorts } from './ports.ts';

type Window = Pentest['scan_windows'][number];
type Rules = Pick<Pentest, 'time_zone' | 'scan_windows'> & { ports: string };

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

function describeRules({ time_zone, scan_windows, ports }: Partial<Rules>): string {
  const parts = [
    scan_windows && `scans run ${scan_windows.map(describeWindow).join(' and ') || 'at any time'}`,
    time_zone && `the time zone is ${time_zone}`,
    ports !== undefined && `the excluded ports are ${ports || 'none'}`,
  ];
  return parts.filter(Boolean).join('; ');
}

function rulesOf({ time_zone, scan_windows, excluded_ports }: Pentest): Rules {
  return { time_zone, scan_windows, ports: writePorts(excluded_ports) };
}

export function Windows(): JSX.Element {
  const pentest = usePentest();
  const { id, time_zone, scan_windows, starts_on, ends_on } = pentest;
  const canEdit = useCanEdit();
  const [draft, setDraft] = useDraft<{ base: Rules; rules: Rules }>(`windows:${id}`);
  const stored = rulesOf(pentest);

  if (!draft || !canEdit) {
    const windows = scan_windows.map((window, at) => <div key={at}>{describeWindow(window)}</div>);
    return (
      <Card
        title="When scans may run"
        actions={canEdit && <Button onClick={() => setDraft({ base: stored, rules: stored })}>Edit</Button>}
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

  const { base, rules } = draft;
  const change = (changes: Partial<Rules>): void => setDraft({ base, rules: { ...rules, ...changes } });
  async function save(): Promise<void> {
    const dayless = rules.scan_windows.findIndex(({ days }) => days.length === 0);
    if (dayless >= 0) throw fieldError(`scan_windows[${dayless}]`, 'needs at least one day.');
    const mine = changesFrom(base, rules);
    const latest = rulesOf(await api.call('GET /pentests/{pentest_id}', { pentest_id: id }));
    const theirs = changesFrom(base, latest);
    if (Object.keys(theirs).some((name) => name in mine)) {
      setDraft({ base: latest, rules: { ...latest, ...mine } });
      throw new Error(
        `Someone changed this while you were editing: ${describeRules(theirs)}. Save again to replace that with yours.`,
      );
    }
    const { ports, ...changes } = mine;
    const body = {
      ...changes,
      ...(ports !== undefined && { excluded_ports: readPorts('excluded_ports', ports) }),
    };
    await api.call('PATCH /pentests/{pentest_id}', { pentest_id: id, body });
    setDraft(undefined);
  }
  const zones = [...new Set([rules.time_zone, 'UTC', ...Intl.supportedValuesOf('timeZone')])].sort();
  return (
    <Card title="When scans may run">
      <Form
        submit="Save"
        onSubmit={save}
        extra={
          <DiscardButton
            unsaved={Object.keys(changesFrom(base, rules)).length > 0}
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
      </Form>
    </Card>
  );
}
