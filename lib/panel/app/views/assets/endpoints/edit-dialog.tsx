import { Plus, X } from 'lucide-preact';
import type { JSX } from 'preact';
import type { Parameter } from '../../../../../tracker/api-endpoints/request-parts.ts';
import type { Endpoint } from '../../../../../tracker/api-endpoints/schemas.ts';
import { changesFrom } from '../../../data/changes.ts';
import { api } from '../../../data/client.ts';
import { useDraft } from '../../../data/draft.ts';
import { Button, DiscardButton } from '../../../ui/button.tsx';
import { FormDialog } from '../../../ui/dialog.tsx';
import { Options, TextArea, TextField } from '../../../ui/fields.tsx';
import type { Entries } from '../../../ui/form.tsx';
import { keepLineEnds } from '../../../ui/line-ends.ts';
import { useSharedRecord } from '../../../ui/shared-record.tsx';

type TextName =
  'method' | 'path' | 'base_path' | 'summary' | 'auth' | 'content_type' | 'request_body' | 'notes';
type Fields = Record<TextName | 'headers', string> & { parameters: Parameter[] };

interface Draft {
  /** The endpoint as it was at the first edit. */
  base?: Endpoint;
  edits: Partial<Fields>;
}

const PLACES: Parameter['in'][] = ['query', 'path', 'header', 'cookie'];

/** The API gives headers as an object, and the form sends them as lines. */
function headerLines(headers: Endpoint['headers'] | string[]): string {
  return (Array.isArray(headers) ? headers : Object.entries(headers).map((pair) => pair.join(': '))).join(
    '\n',
  );
}

function describeParameters(rows: Parameter[]): string {
  return rows.map(({ name, value = '', in: place }) => `${place}: ${name}=${value}`).join('\n');
}

function fieldsOf(endpoint?: Endpoint): Fields {
  const text = (name: TextName): string => endpoint?.[name] ?? '';
  return {
    method: text('method') || 'GET',
    path: text('path'),
    base_path: text('base_path'),
    summary: text('summary'),
    auth: text('auth'),
    content_type: text('content_type'),
    request_body: text('request_body'),
    notes: text('notes'),
    headers: headerLines(endpoint?.headers ?? {}),
    parameters: endpoint?.parameters ?? [],
  };
}

function bodyOf({ headers, parameters, ...texts }: Partial<Fields>): object {
  return {
    ...Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, text || null])),
    headers: headers?.split('\n').filter((line) => line.trim()),
    parameters: parameters?.filter(({ name, value }) => name || value),
  };
}

function Parameters({
  rows,
  onChange,
}: {
  rows: Parameter[];
  onChange(rows: Parameter[]): void;
}): JSX.Element {
  return (
    <>
      {rows.map((row, index) => {
        const change = (part: Partial<Parameter>): void => onChange(rows.with(index, { ...row, ...part }));
        const label = `parameter ${index + 1}`;
        return (
          <div key={index} class="assets-parameter">
            <select
              aria-label={`Place of ${label}`}
              onChange={(event) => change({ in: event.currentTarget.value as Parameter['in'] })}
            >
              <Options choices={PLACES} chosen={row.in} />
            </select>
            <input
              aria-label={`Name of ${label}`}
              placeholder="Name"
              value={row.name}
              onInput={(event) => change({ name: event.currentTarget.value })}
            />
            <input
              aria-label={`Value of ${label}`}
              placeholder="Value"
              value={row.value ?? ''}
              onInput={(event) => change({ value: event.currentTarget.value || undefined })}
            />
            <Button
              kind="quiet"
              icon={X}
              label={`Remove ${label}`}
              onClick={() => onChange(rows.toSpliced(index, 1))}
            />
          </div>
        );
      })}
      <div>
        <Button icon={Plus} onClick={() => onChange([...rows, { name: '', in: 'query' }])}>
          Add parameter
        </Button>
      </div>
    </>
  );
}

interface EndpointDialogProps {
  asset_id: number;
  /** The endpoint to edit. Without it, an endpoint is added. */
  endpoint?: Endpoint;
  onClose(): void;
}

export function EndpointDialog({ asset_id, endpoint, onClose }: EndpointDialogProps): JSX.Element {
  const [draft, setDraft] = useDraft<Draft>(`endpoint-edits:${asset_id}:${endpoint?.id ?? 'new'}`);
  const { base, edits }: Draft = draft ?? { base: endpoint, edits: {} };
  const stored = fieldsOf(base);
  const fields = { ...stored, ...edits };
  const edit = (part: Partial<Fields>): void => setDraft({ base, edits: { ...edits, ...part } });
  const shared = useSharedRecord('this endpoint', base, {
    views: {
      headers: {
        label: 'Headers',
        describe: headerLines,
        take: (headers: Endpoint['headers']) => edit({ headers: headerLines(headers) }),
      },
      parameters: {
        label: 'Parameters',
        describe: describeParameters,
        take: (parameters: Parameter[]) => edit({ parameters }),
      },
    },
  });
  const bind = (
    name: TextName | 'headers',
  ): { name: string; value: string; onInput(event: Event): void } => ({
    name,
    value: fields[name],
    onInput: (event) => edit({ [name]: (event.currentTarget as HTMLInputElement).value }),
  });
  async function save({ form }: Entries): Promise<void> {
    if (endpoint) {
      const request_body = keepLineEnds(shared.known?.request_body ?? '', fields.request_body);
      const edited = bodyOf('request_body' in edits ? { ...edits, request_body } : edits);
      await shared.save(form, edited, (body) =>
        api.call('PATCH /api-endpoints/{endpoint_id}', { endpoint_id: endpoint.id, body }),
      );
    } else {
      await api.call('POST /assets/{asset_id}/api-endpoints', { asset_id, body: bodyOf(fields) });
    }
    setDraft(undefined);
  }
  function discard(): void {
    setDraft(undefined);
    onClose();
  }
  return (
    <FormDialog
      title={endpoint ? 'Edit endpoint' : 'Add an endpoint'}
      submit={shared.submit}
      wide
      extra={
        <DiscardButton unsaved={Object.keys(changesFrom(stored, fields)).length > 0} onDiscard={discard} />
      }
      onSubmit={save}
      onClose={onClose}
    >
      <div class="fields">
        <TextField label="Method" required {...bind('method')} />
        <TextField label="Path" required placeholder="/users/{id}" {...bind('path')} />
        <TextField label="Base path" placeholder="The asset's own" {...bind('base_path')} />
      </div>
      <div class="fields">
        <TextField label="Summary" {...bind('summary')} />
        <TextField label="Authentication" placeholder="Such as bearer" {...bind('auth')} />
        <TextField label="Content type" {...bind('content_type')} />
      </div>
      <Parameters rows={fields.parameters} onChange={(parameters) => edit({ parameters })} />
      <TextArea label="Headers" class="mono" rows={2} placeholder="Name: value" {...bind('headers')} />
      <TextArea label="Request body" class="mono" {...bind('request_body')} />
      <TextArea label="Notes" rows={2} {...bind('notes')} />
      {shared.conflicts}
    </FormDialog>
  );
}
