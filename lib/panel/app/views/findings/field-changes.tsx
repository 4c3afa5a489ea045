import { Fragment, type JSX } from 'preact';
import { labelOf } from '../../../../formats/text/words.ts';
import { nameIn } from '../../../../tracker/fields/values.ts';
import type { FieldChange } from '../../../../tracker/findings/history/schemas.ts';
import { useCustomFields } from '../../data/custom-fields.ts';
import { TextDiff } from '../../ui/text-diff.tsx';
import { LABELS } from './fields.ts';
import './records.css';

const NAMES: Record<string, string> = { ...LABELS, cvss_score: 'CVSS score', merged: 'Merged into it' };
const WORD_FIELD = /^(severity|status|review|retest_result|state|scan|printed_evidence|secrets)( at |$)/;
const SHORT_FIELD = /^(cvss_score|cwe|source|assignee|affected_asset)$/;

/** A place's field is named like "note at 192.0.2.1". */
function nameOf(field: string): string {
  return NAMES[field] ?? field.replace(/^\w+/, labelOf);
}

function textOf(value: unknown): string {
  return Array.isArray(value) ? value.join('\n') : String(value ?? '');
}

function Change({ field, before, after, isShort }: FieldChange & { isShort: boolean }): JSX.Element {
  const isWord = WORD_FIELD.test(field);
  const isBlank = !textOf(before) && !textOf(after);
  if (!isWord && !isBlank && !isShort) return <TextDiff before={textOf(before)} after={textOf(after)} />;
  const [old, current] = [before, after].map(
    (value) => (isWord ? labelOf(textOf(value)) : textOf(value)) || 'None',
  );
  if (old === current) return <>{current}</>;
  return (
    <>
      <del>{old}</del> → <ins>{current}</ins>
    </>
  );
}

export function FieldChanges({ changes }: { changes: FieldChange[] }): JSX.Element | null {
  const customFields = useCustomFields('finding');
  if (changes.length === 0) return null;
  return (
    <dl class="field-changes">
      {changes.map((change) => {
        const custom = customFields.find(({ name }) => name === nameIn(change.field));
        return (
          <Fragment key={change.field}>
            <dt>{custom?.label ?? nameOf(nameIn(change.field) ?? change.field)}</dt>
            <dd>
              <Change
                {...change}
                isShort={custom ? custom.type !== 'markdown' : SHORT_FIELD.test(change.field)}
              />
            </dd>
          </Fragment>
        );
      })}
    </dl>
  );
}
