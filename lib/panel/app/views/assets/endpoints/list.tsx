import { Download, Pencil, Plus, Terminal, Upload } from 'lucide-preact';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Endpoint } from '../../../../../tracker/api-endpoints/schemas.ts';
import type { Asset } from '../../../../../tracker/assets/schemas.ts';
import { useAction } from '../../../data/action.ts';
import { api } from '../../../data/client.ts';
import { useCanEdit } from '../../../data/session.ts';
import { saveFile } from '../../../data/transfer.ts';
import { ActionButton } from '../../../ui/button.tsx';
import { DeleteButton, DialogButton } from '../../../ui/dialog.tsx';
import { Empty, Failure } from '../../../ui/feedback.tsx';
import { List } from '../../../ui/list.tsx';
import { Badge } from '../../../ui/status.tsx';
import { CurlDialog } from './curl-dialog.tsx';
import { EndpointDialog } from './edit-dialog.tsx';
import { ImportDialog } from './import-dialog.tsx';

function RowActions({ asset, endpoint }: { asset: Asset; endpoint: Endpoint }): JSX.Element {
  const name = `${endpoint.method} ${endpoint.path}`;
  return (
    <>
      <DialogButton
        kind="quiet"
        icon={Terminal}
        label={`cURL for ${name}`}
        dialog={(close) => <CurlDialog asset={asset} endpoint={endpoint} onClose={close} />}
      />
      {useCanEdit() && (
        <>
          <DialogButton
            kind="quiet"
            icon={Pencil}
            label={`Edit ${name}`}
            dialog={(close) => <EndpointDialog asset_id={asset.id} endpoint={endpoint} onClose={close} />}
          />
          <DeleteButton
            what={name}
            action={() => api.call('DELETE /api-endpoints/{endpoint_id}', { endpoint_id: endpoint.id })}
          />
        </>
      )}
    </>
  );
}

function TestedBox({ endpoint: { id, method, path, tested } }: { endpoint: Endpoint }): JSX.Element {
  const { run, error } = useAction();
  async function mark(box: HTMLInputElement): Promise<void> {
    const body = { tested: box.checked };
    if (!(await run(() => api.call('PATCH /api-endpoints/{endpoint_id}', { endpoint_id: id, body }))))
      box.checked = tested;
  }
  // Not a controlled `checked`, which would flick back until the list has reloaded.
  const box = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (box.current) box.current.checked = tested;
  }, [tested]);
  return (
    <>
      <input
        ref={box}
        type="checkbox"
        aria-label={`Tested ${method} ${path}`}
        onChange={(event) => mark(event.currentTarget)}
      />
      <Failure error={error} />
    </>
  );
}

export function Endpoints({ asset }: { asset: Asset }): JSX.Element {
  const asset_id = asset.id;
  const canEdit = useCanEdit();
  async function exportDocument(): Promise<void> {
    const document = await api.call('GET /assets/{asset_id}/api-endpoints/openapi', { asset_id });
    saveFile('openapi.json', JSON.stringify(document, null, 2));
  }
  const actions = (
    <>
      <ActionButton icon={Download} action={exportDocument}>
        Export OpenAPI
      </ActionButton>
      {canEdit && (
        <>
          <DialogButton
            icon={Upload}
            dialog={(close) => <ImportDialog asset_id={asset_id} onClose={close} />}
          >
            Import
          </DialogButton>
          <DialogButton
            icon={Plus}
            dialog={(close) => <EndpointDialog asset_id={asset_id} onClose={close} />}
          >
            Add
          </DialogButton>
        </>
      )}
    </>
  );
  return (
    <List
      label="API endpoints"
      load={(query) => api.call('GET /assets/{asset_id}/api-endpoints', { asset_id, query })}
      filters={[
        { name: 'q', label: 'Search endpoints' },
        {
          name: 'tested',
          label: 'Status',
          choices: [
            ['true', 'Tested'],
            ['false', 'Not tested'],
          ],
        },
      ]}
      actions={actions}
      columns={[
        { title: 'Method', sort: 'method', cell: ({ method }) => <code>{method}</code> },
        {
          title: 'Path',
          sort: 'path',
          kind: 'main',
          cell: ({ path, summary }) => (
            <span class="assets-clamped">
              <code>{path}</code> <span class="muted">{summary}</span>
            </span>
          ),
        },
        { title: 'Auth', kind: 'minor', cell: ({ auth }) => <span class="assets-short">{auth}</span> },
        {
          title: 'Tested',
          sort: 'tested',
          cell: (endpoint) =>
            canEdit ? (
              <TestedBox endpoint={endpoint} />
            ) : (
              endpoint.tested && <Badge tone="good">Tested</Badge>
            ),
        },
        {
          title: 'Actions',
          kind: 'actions',
          cell: (endpoint) => <RowActions asset={asset} endpoint={endpoint} />,
        },
      ]}
      empty={
        <Empty title="No API endpoints yet">
          They can be imported from an OpenAPI document, a HAR recording or a Postman collection.
        </Empty>
      }
    />
  );
}
