import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Verdict } from '../../../../tracker/scans/guard/schemas.ts';
import { spellsRanges } from '../../../../tracker/scope/reading/ranges.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { usePentest } from '../../data/session.ts';
import { Failure, Notice } from '../../ui/feedback.tsx';
import { TextField } from '../../ui/fields.tsx';
import { type Entries, Form } from '../../ui/form.tsx';
import { Card } from '../../ui/layout.tsx';
import { Sentences } from './outcome.tsx';
import { writePorts } from './ports.ts';

function Answer({ value, allowed, scope, reason, excluded_ports, notes }: Verdict): JSX.Element {
  const ports =
    allowed && excluded_ports.length > 0 ? [`Keep away from these ports: ${writePorts(excluded_ports)}`] : [];
  const refusal = spellsRanges(value) ? `Not all of ${value} may be tested` : `Do not test ${value}`;
  return (
    <Notice tone={allowed ? 'good' : scope === 'undecided' ? 'warn' : 'bad'}>
      <div class="grow">
        <strong>{allowed ? `${value} may be tested` : refusal}</strong>
        <p>{reason}</p>
        <Sentences label="Notes" items={[...ports, ...notes]} />
      </div>
    </Notice>
  );
}

export function CheckValue(): JSX.Element {
  const pentest_id = usePentest().id;
  const [verdict, setVerdict] = useState<Verdict | undefined>(undefined);
  async function check(entries: Entries): Promise<void> {
    setVerdict(undefined);
    const query = { value: entries.text('value').trim() };
    setVerdict(await api.call('GET /pentests/{pentest_id}/scope/check', { pentest_id, query }));
  }
  return (
    <div class="stack scope-check">
      <Form submit="Check" onSubmit={check}>
        <TextField
          label="Value"
          name="value"
          type="search"
          class="mono"
          required
          hint="An address, range, name, URL, host:port or app, known or not. The answer is the one that scans go by."
          onInput={() => setVerdict(undefined)}
        />
      </Form>
      {verdict && <Answer {...verdict} />}
    </div>
  );
}

/** Loaded apart from the rest of the page, because the server makes DNS lookups for it. */
export function KeptOut(): JSX.Element {
  const pentest_id = usePentest().id;
  const { data, error, reload } = useLoad(
    () => api.call('GET /pentests/{pentest_id}/scope/targets', { pentest_id }),
    [pentest_id],
  );
  const sentences = data ? [...data.warnings, ...data.kept_out] : [];
  if (error || sentences.length === 0) return <Failure error={error} retry={reload} />;
  return (
    <Card title="Kept out by excluded names, aliases and sites">
      <Sentences label="Kept out" items={sentences} />
      <small>To let in an address of an excluded name, mark that one address in scope.</small>
    </Card>
  );
}
