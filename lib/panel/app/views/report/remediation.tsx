import { Download } from 'lucide-preact';
import type { JSX } from 'preact';
import { api } from '../../data/client.ts';
import { saveDownload } from '../../data/transfer.ts';
import { ActionButton } from '../../ui/button.tsx';
import { Card } from '../../ui/layout.tsx';

export function RemediationList({ pentest_id }: { pentest_id: number }): JSX.Element {
  const button = (format: 'xlsx' | 'csv', label: string): JSX.Element => (
    <ActionButton
      icon={Download}
      action={() =>
        saveDownload(api.send(`GET /pentests/{pentest_id}/remediation.${format}`, { pentest_id }))
      }
    >
      {label}
    </ActionButton>
  );
  return (
    <Card title="Remediation list">
      <p class="muted">
        For the client: a row for each place that is still to be fixed, with empty columns for an owner and a
        due date.
      </p>
      <div class="row">
        {button('xlsx', 'Download Excel')}
        {button('csv', 'Download CSV')}
      </div>
    </Card>
  );
}
