import { Download } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { TemplateChoice } from '../../../../tracker/reports/templates/schemas.ts';
import { useAction } from '../../data/action.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { useHasRoleHere, usePentest } from '../../data/session.ts';
import { saveDownload } from '../../data/transfer.ts';
import { ActionButton } from '../../ui/button.tsx';
import { Failure, Loaded, Notice } from '../../ui/feedback.tsx';
import { SelectField } from '../../ui/fields.tsx';
import { Card } from '../../ui/layout.tsx';

const STANDARD = 'standard';
const STANDARD_NAME = 'Parapet’s standard template';

function Picker({ template_id, standard, templates }: TemplateChoice): JSX.Element {
  const { id: pentest_id, status } = usePentest();
  const mayPick = useHasRoleHere('member') && status !== 'archived';
  const { run, error } = useAction('Picking the report template');
  const [sent, setSent] = useState<{ over: string; value: string } | undefined>(undefined);
  const saved = standard ? STANDARD : String(template_id ?? '');
  async function pick(value: string): Promise<void> {
    setSent({ over: saved, value });
    const body = { template_id: Number(value) || null, standard: value === STANDARD };
    const isSaved = await run(() =>
      api.call('PUT /pentests/{pentest_id}/report/template', { pentest_id, body }),
    );
    if (!isSaved) setSent(undefined);
  }
  if (sent && sent.over !== saved) setSent(undefined);
  const usual = templates.find(({ is_default }) => is_default)?.name ?? STANDARD_NAME;
  return (
    <>
      <SelectField
        label="Template"
        hint="It lays out the Word and PDF reports, and gives every report its words."
        choices={[
          ['', `The default (${usual})`],
          ...templates.map(({ id, name }) => [String(id), name] as const),
          [STANDARD, STANDARD_NAME],
        ]}
        chosen={sent?.value ?? saved}
        disabled={!mayPick}
        onChoose={pick}
      />
      <Failure error={error} />
    </>
  );
}

export function ReportTemplate({ pentest_id }: { pentest_id: number }): JSX.Element {
  const load = useLoad(
    () => api.call('GET /pentests/{pentest_id}/report/template', { pentest_id }),
    [pentest_id],
    { onFocus: true },
  );
  return (
    <Loaded load={load}>
      {(choice) => (
        <>
          {choice.pdf_problem && <Notice>{choice.pdf_problem}.</Notice>}
          {choice.templates.length > 0 && (
            <Card title="Layout">
              <Picker {...choice} />
            </Card>
          )}
        </>
      )}
    </Loaded>
  );
}

export function PdfButton({ pentest_id }: { pentest_id: number }): JSX.Element {
  return (
    <ActionButton
      icon={Download}
      action={() => saveDownload(api.send('GET /pentests/{pentest_id}/report.pdf', { pentest_id }))}
    >
      Download PDF
    </ActionButton>
  );
}
