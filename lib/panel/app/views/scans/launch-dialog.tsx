import { Play } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { ApiError } from '../../../../client/http.ts';
import type { ScanTool } from '../../../../tracker/scans/schemas.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { useCanEdit, usePentest } from '../../data/session.ts';
import { engagementHref } from '../../navigation/links.ts';
import { navigate } from '../../navigation/location.ts';
import { CancelButton, Dialog, DialogButton } from '../../ui/dialog.tsx';
import { Loaded, Notice } from '../../ui/feedback.tsx';
import { Checkbox, type Choice, SelectField, TextArea, TextField } from '../../ui/fields.tsx';
import { type Entries, Form } from '../../ui/form.tsx';

const TIMINGS = ['Paranoid', 'Sneaky', 'Polite', 'Normal', 'Aggressive', 'Insane'];

interface LaunchProps {
  rangeId?: number;
  onClose(): void;
}

/** Words a refusal in the form's terms, so that it is shown beside its field. */
function inFormTerms(error: unknown): never {
  if (!(error instanceof ApiError)) throw error;
  const message = error.message
    .replace(/(^|; )options\./g, '$1')
    .replace(/^Cannot scan /, 'targets: cannot scan ')
    .replace(
      /^uncovered: .*/,
      'This profile does not count towards coverage, so untick "Only what is not covered yet".',
    );
  throw new ApiError(error.status, message);
}

function OptionFields({ options }: { options: string[] }): JSX.Element {
  return (
    <div class="fields">
      {options.includes('ports') && (
        <TextField label="Ports" name="ports" placeholder="The profile's" hint="Such as 22,80,8000-8100" />
      )}
      {options.includes('rate') && (
        <TextField
          label="Rate"
          name="rate"
          type="number"
          min={1}
          placeholder="Default"
          hint="Packets a second. Version detection cannot hold one"
        />
      )}
      {options.includes('timing') && (
        <SelectField
          label="Timing"
          name="timing"
          choices={[
            ['', 'Default'],
            ...TIMINGS.map((name, level): Choice => [String(level), `T${level} ${name}`]),
          ]}
        />
      )}
      <TextField
        label="Time limit"
        name="timeout"
        type="number"
        min={1}
        placeholder="Default"
        hint="Seconds for each target"
      />
    </div>
  );
}

function LaunchForm({
  tools,
  ranges,
  rangeId,
}: Pick<LaunchProps, 'rangeId'> & { tools: ScanTool[]; ranges: Choice[] }): JSX.Element {
  const pentest_id = usePentest().id;
  const [choice, choose] = useState<{ tool?: string; profile?: string }>({});
  const tool = tools.find(({ id, available }) => (choice.tool ? id === choice.tool : available));
  if (!tool) return <Notice tone="warn">No scan tool is available on the server. {tools[0]?.error}</Notice>;
  const profile = choice.profile ?? tool.default_profile;
  const takesAddresses = tool.id !== 'subfinder';

  const launch = async (entries: Entries): Promise<void> => {
    const targets = entries
      .text('targets')
      .replace(/[ \t]+-[ \t]+/g, '-')
      .split(/[\s,;]+/)
      .filter(Boolean);
    const given = tool.options.filter((name) => entries.optional(name));
    const body = {
      tool: tool.id,
      profile,
      targets: targets.length > 0 ? targets : undefined,
      range_id: Number(entries.text('range')) || undefined,
      uncovered: entries.checked('uncovered'),
      options: Object.fromEntries(
        given.map((name) => [name, name === 'ports' ? entries.text(name) : Number(entries.text(name))]),
      ),
    };
    if (!body.targets && !body.range_id && !body.uncovered) {
      const otherWays = ', choose a declared range, or tick "Only what is not covered yet"';
      throw new ApiError(400, `targets: enter at least one${takesAddresses ? otherWays : ' domain'}`);
    }
    const { id } = await api
      .call('POST /pentests/{pentest_id}/scans', { pentest_id, body })
      .catch(inFormTerms);
    navigate(engagementHref(pentest_id, `scans/${id}`));
  };

  return (
    <Form submit="Launch" what="Launching the scan" onSubmit={launch} extra={<CancelButton />}>
      <div class="fields">
        <SelectField
          label="Tool"
          choices={tools.map(({ id, available }) => [id, available ? id : `${id} (not available)`])}
          chosen={tool.id}
          onChoose={(id) => choose({ tool: id })}
          hint={tool.version && `Version ${tool.version}`}
        />
        <SelectField
          key={tool.id}
          label="Profile"
          choices={tool.profiles.map((name) => [name, name])}
          chosen={profile}
          onChoose={(name) => choose({ tool: tool.id, profile: name })}
          hint={tool.profile_descriptions[profile]}
        />
      </div>
      {tool.error && <Notice tone="warn">{tool.error}</Notice>}
      {!takesAddresses && (
        <Notice tone="warn">
          subfinder sends the domain to third parties. Check that the client agrees.
        </Notice>
      )}
      <TextArea
        label="Targets"
        name="targets"
        class="mono"
        spellcheck={false}
        hint={`${takesAddresses ? 'Addresses, ranges or names' : 'Domains'}, one a line. Each must be in scope.`}
      />
      {takesAddresses && (
        <>
          <SelectField
            label="Declared range"
            name="range"
            choices={[['', 'None'], ...ranges]}
            chosen={String(rangeId ?? '')}
          />
          <Checkbox
            label="Only what is not covered yet"
            name="uncovered"
            defaultChecked={Boolean(rangeId)}
            hint="With no target and no range, this takes all of the scope that the profile has not covered."
          />
        </>
      )}
      <OptionFields options={tool.options} />
    </Form>
  );
}

function LaunchDialog(props: LaunchProps): JSX.Element {
  const { id: pentest_id, scans_paused, scan_windows } = usePentest();
  const load = useLoad(
    () =>
      Promise.all([
        api.call('GET /pentests/{pentest_id}/scan-tools', { pentest_id }),
        api.call('GET /pentests/{pentest_id}/ip-ranges', { pentest_id, query: { page_size: 500 } }),
      ]),
    [],
  );
  return (
    <Dialog title="New scan" wide onClose={props.onClose}>
      {scans_paused && (
        <Notice tone="warn">Scanning is paused. This scan will wait until it is resumed.</Notice>
      )}
      {scan_windows.length > 0 && (
        <p class="muted">Outside the test windows, a scan waits for the next one.</p>
      )}
      <Loaded load={load}>
        {([tools, ranges]) => (
          <LaunchForm
            {...props}
            tools={tools.items}
            ranges={ranges.items
              .filter(({ effective_scope }) => effective_scope !== 'out_of_scope')
              .map(({ id, cidr, label }) => [String(id), label ? `${cidr} · ${label}` : cidr])}
          />
        )}
      </Loaded>
    </Dialog>
  );
}

/** With a range, it is an icon for that range's row. */
export function LaunchButton({ range }: { range?: { id: number; cidr: string } }): JSX.Element | null {
  const isCompleted = usePentest().status === 'completed';
  if (!useCanEdit() || isCompleted) return null;
  const dialog = (close: () => void): JSX.Element => <LaunchDialog rangeId={range?.id} onClose={close} />;
  if (range) return <DialogButton kind="quiet" icon={Play} label={`Scan ${range.cidr}`} dialog={dialog} />;
  return (
    <DialogButton kind="primary" icon={Play} dialog={dialog}>
      New scan
    </DialogButton>
  );
}
