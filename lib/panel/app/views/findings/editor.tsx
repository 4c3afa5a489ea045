import type { JSX } from 'preact';
import { labelOf } from '../../../../formats/text/words.ts';
import { findingStatuses } from '../../../../tracker/vocabularies.ts';
import { usePentest } from '../../data/session.ts';
import { Button } from '../../ui/button.tsx';
import { Conflicts } from '../../ui/conflict.tsx';
import { DeleteButton } from '../../ui/dialog.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { SelectField, TextArea, TextField } from '../../ui/fields.tsx';
import { Form } from '../../ui/form.tsx';
import { MarkdownEditor } from '../../ui/markdown-editor.tsx';
import { CvssCalculator, tryScoring } from './cvss.tsx';
import type { Editing } from './editing.ts';
import { EvidenceSection, WithEvidence } from './evidence.tsx';
import type { EvidenceStore } from './evidence-store.ts';
import { describeConflicts, type FieldName, fieldsOf, LABELS, MARKDOWN_FIELDS } from './fields.ts';
import { worstFirst } from './filters.ts';
import { PlacesPreview } from './places/preview.tsx';
import { publishes } from './statuses.ts';
import './findings.css';

interface EditorProps {
  editing: Editing;
  store: EvidenceStore;
  /** With the finding's id when it was saved. */
  onLeave?(findingId?: number): void;
}

export function Editor({ editing, store, onLeave }: EditorProps): JSX.Element {
  const pentestId = usePentest().id;
  const { fields, edit, base, changes, held, conflicts } = editing;
  const scored = tryScoring(fields.cvss_vector).score?.severity;
  const tooLarge = held.filter((file) => !file.survivesReload).map(({ name }) => name);
  const bind = (name: FieldName): { label: string; value: string; onInput(event: Event): void } => ({
    label: LABELS[name],
    value: fields[name],
    onInput: (event) => edit({ [name]: (event.target as HTMLInputElement).value }),
  });
  async function save(): Promise<void> {
    const id = await editing.save(pentestId);
    onLeave?.(id);
  }
  function leave(): void {
    editing.discard();
    onLeave?.();
  }
  const cancel =
    editing.isStarted && Object.keys(changes).length + held.length > 0 ? (
      <DeleteButton verb="Discard" what="your unsaved changes" icon={undefined} action={leave}>
        Discard changes
      </DeleteButton>
    ) : (
      <Button onClick={leave}>Cancel</Button>
    );

  return (
    <div class="finding-editor">
      <WithEvidence store={store}>
        <Form submit={base ? 'Save' : 'Create finding'} extra={cancel} onSubmit={save}>
          {conflicts.length > 0 && (
            <Conflicts
              what="this finding"
              conflicts={describeConflicts(conflicts, fields, fieldsOf(base?.finding), editing.resolve)}
            >
              Their other changes are merged in. Choose a version of each field below, then save.
            </Conflicts>
          )}
          <TextField {...bind('title')} required />
          <div class="fields">
            <SelectField
              label={LABELS.severity}
              choices={[
                ['', scored ? `${labelOf(scored)}, from the score` : 'Follows the score'],
                ...worstFirst,
              ]}
              chosen={fields.severity}
              hint={scored && fields.severity && fields.severity !== scored && `The score says ${scored}.`}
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
          <CvssCalculator vector={fields.cvss_vector} onChange={(cvss_vector) => edit({ cvss_vector })} />
          {MARKDOWN_FIELDS.map((name) => (
            <MarkdownEditor
              key={name}
              label={LABELS[name]}
              value={fields[name]}
              rows={name === 'description' ? 6 : 3}
              onChange={(text) => edit({ [name]: text })}
            />
          ))}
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
