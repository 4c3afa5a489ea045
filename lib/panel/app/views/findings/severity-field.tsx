import type { JSX } from 'preact';
import { labelOf } from '../../../../formats/text/words.ts';
import type { Severity } from '../../../../tracker/findings/severity.ts';
import { SelectField } from '../../ui/fields.tsx';
import { LABELS } from './fields.ts';
import { worstFirst } from './filters.ts';

interface Props {
  /** Empty if it follows the score. */
  chosen: string;
  scored: Severity | undefined;
  onChoose(severity: string): void;
}

export function SeverityField({ chosen, scored, onChoose }: Props): JSX.Element {
  return (
    <SelectField
      label={LABELS.severity}
      choices={[['', scored ? `${labelOf(scored)}, from the score` : 'Follows the score'], ...worstFirst]}
      chosen={chosen}
      hint={scored && chosen && chosen !== scored && `The score says ${scored}.`}
      onChoose={onChoose}
    />
  );
}
