import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Endpoint } from '../../../../../tracker/api-endpoints/schemas.ts';
import type { Asset } from '../../../../../tracker/assets/schemas.ts';
import { api } from '../../../data/client.ts';
import { useLoad } from '../../../data/load.ts';
import { CopyButton } from '../../../ui/button.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { Failure } from '../../../ui/feedback.tsx';
import { TextField } from '../../../ui/fields.tsx';
import { CodeBlock } from '../../../ui/layout.tsx';

interface CurlProps {
  asset: Asset;
  endpoint: Endpoint;
  onClose(): void;
}

export function CurlDialog({ asset, endpoint, onClose }: CurlProps): JSX.Element {
  const [base, setBase] = useState('');
  const lacksAddress = !base && (asset.kind === 'mobile' || asset.value.startsWith('*.'));
  const { data, error } = useLoad(async () => {
    const input = { endpoint_id: endpoint.id, query: { base_url: base || undefined } };
    return lacksAddress ? null : api.call('GET /api-endpoints/{endpoint_id}/curl', input);
  }, [base]);
  return (
    <Dialog title={`${endpoint.method} ${endpoint.path}`} wide onClose={onClose}>
      {endpoint.notes && <p class="prewrap">{endpoint.notes}</p>}
      <TextField
        label="Base URL"
        hint={
          lacksAddress
            ? 'This asset has no address, so type one and press Enter.'
            : 'To aim elsewhere, type an address and press Enter. A path in it replaces the base path.'
        }
        placeholder={lacksAddress ? 'https://api.example.com' : asset.value}
        onChange={(event) => setBase(event.currentTarget.value.trim())}
      />
      <Failure error={error} />
      {data && !error && (
        <>
          <CodeBlock>{data.command}</CodeBlock>
          <div class="row">
            <small class="grow">It holds the stored headers, cookies and tokens included.</small>
            <CopyButton text={data.command}>Copy cURL</CopyButton>
          </div>
        </>
      )}
    </Dialog>
  );
}
