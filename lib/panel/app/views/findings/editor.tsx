import type { JSX } from 'preact';
import { findingStatuses } from '../../../../tracker/vocabularies.ts';
import { useIsGone } from '../../data/action.ts';
import { useCustomFields } from '../../data/custom-fields.ts';
import { useIdentity, usePentest } from '../../data/session.ts';
import { Button, DiscardButton } from '../../ui/button.tsx';
import { ClientReads } from '../../ui/client-reads.tsx';
import { Conflicts } from '../../ui/conflict.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { SelectField, TextArea, TextField } from '../../ui/fields.tsx';
import { Form } from '../../ui/form.tsx';
import { MarkdownEditor } from '../../ui/markdown-editor.tsx';
import { CustomInputs } from '../fields/inputs.tsx';
import { CvssCalculator, tryScoring } from './cvss.tsx';
import type { Editing } from './editing.tsx';
import { EvidenceSection, WithEvidence } from './evidence.tsx';
import { useStoredEvidence } from './evidence-store.ts';
import { checkCwe, describeConflicts, fieldsOf, LABELS, MARKDOWN_FIELDS, type OwnField } from './fields.ts';
import { PlacesPreview } from './places/preview.tsx';
import { SeverityField } from './severity-field.tsx';
import { publishes } from './statuses.ts';
import { survivesReload } from './unsaved-files.ts';
import './findings.css';

interface EditorProps {
  editing: Editing;
  /** With the finding's id when it was saved. */
  onLeave(findingId?: number): void;
}

export function Editor({ editing, onLeave }: EditorProps): JSX.Element {
  const pentestId = usePentest().id;
  const { fields, edit, base, evidence, conflicts } = editing;
  const store = evidence.over(useStoredEvidence(base?.finding.id), useIdentity().max_upload_bytes);
  const scored = tryScoring(fields.cvss_vector, base?.finding).severity;
  const tooLarge = evidence.added
    .filter(({ contentId }) => !survivesReload(contentId))
    .map(({ name }) => name);
  const bind = (name: OwnField): { label: string; value: string; onInput(event: Event): void } => ({
    label: LABELS[name],
    value: fields[name],
    onInput: (event) => edit({ [name]: (event.target as HTMLInputElement).value }),
  });
  const customFields = useCustomFields('finding');
  const isGone = useIsGone();
  async function save(): Promise<void> {
    checkCwe(fields, fieldsOf(base?.finding));
    const id = await editing.save(pentestId);
    // The user may have gone to another page meanwhile.
    if (id && !isGone.current) onLeave(id);
  }
  function leave(): void {
    editing.discard();
    onLeave();
  }
  const cancel =
    editing.hasChanges && !editing.isSending ? (
      <DiscardButton unsaved onDiscard={leave} />
    ) : (
      <Button disabled={editing.isSending} onClick={leave}>
        Cancel
      </Button>
    );

  return (
    <div class="finding-editor">
      <WithEvidence store={store}>
        <Form
          submit={base ? 'Save' : 'Create finding'}
          what={`Saving ${base?.finding.ref ?? 'the new finding'}`}
          typesAhead
          extra={cancel}
          onSubmit={save}
        >
          {conflicts.length > 0 && (
            <Conflicts
              what="this finding"
              conflicts={describeConflicts(
                conflicts,
                fields,
                fieldsOf(base?.finding),
                editing.resolve,
                customFields,
              )}
            >
              Their other changes are merged in. Choose a version of each field below, then save.
            </Conflicts>
          )}
          <ClientReads what="the write-up, its locations and its evidence, but not the tags, assignee or source" />
          <TextField {...bind('title')} required />
          <div class="fields">
            <SeverityField
              chosen={fields.severity}
              scored={scored}
              onChoose={(severity) => edit({ severity })}
            />
            <SelectField
              label={LABELS.status}
              choices={findingStatuses}
              chosen={fields.status}
              onChoose={(status) => edit({ status })}
            />
            <TextField {...bind('affected_asset')} />
            <TextField {...bind('cwe')} placeholder="CWE-79" />
          </div>
          <CvssCalculator
            vector={fields.cvss_vector}
            stored={base?.finding}
            onChange={(cvss_vector) => edit({ cvss_vector })}
          />
          {MARKDOWN_FIELDS.map((name) => (
            <MarkdownEditor
              key={name}
              name={name}
              label={LABELS[name]}
              value={fields[name]}
              rows={name === 'description' ? 6 : 3}
              onChange={(text) => edit({ [name]: text })}
            />
          ))}
          <CustomInputs holder="finding" texts={fields} onEdit={(path, text) => edit({ [path]: text })} />
          <TextArea
            {...bind('locations')}
            class="mono"
            hint="One on each line. A scanner’s place that you take out is dismissed."
          />
          <TextField {...bind('tags')} hint="Separated by commas" />
          <div class="fields">
            <TextField {...bind('assignee')} />
            <TextField {...bind('source')} />
          </div>
          <EvidenceSection store={store} editable />
          {base && publishes(base.finding.status, fields.status) && (
            <section class="stack finding-section">
              <h2>Saving puts its places in the report</h2>
              <PlacesPreview key={base.etag} finding={base.finding} />
            </section>
          )}
          {editing.isInDoubt && (
            <Notice tone="warn">
              {base
                ? 'The last save got no answer, so it may have arrived. Save again to be sure.'
                : 'The last try got no answer, so this finding may exist already. Trying again completes it, and makes no second one.'}
            </Notice>
          )}
          {tooLarge.length > 0 && (
            <Notice tone="warn">
              Save before you reload. Too large to keep in a draft: {tooLarge.join(', ')}
            </Notice>
          )}
        </Form>
      </WithEvidence>
    </div>
  );
}
