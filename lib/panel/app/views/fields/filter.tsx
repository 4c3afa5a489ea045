import { ListFilter, X } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { CustomField, FieldHolder } from '../../../../tracker/fields/schemas.ts';
import { readTerm, splitTerms } from '../../../../tracker/fields/terms.ts';
import { NUMBER } from '../../../../tracker/fields/values.ts';
import { useCustomFields } from '../../data/custom-fields.ts';
import { setQuery, useLocation } from '../../navigation/location.ts';
import { Button } from '../../ui/button.tsx';
import { DialogButton, FormDialog } from '../../ui/dialog.tsx';
import { fieldError } from '../../ui/failure-text.ts';
import { SelectField } from '../../ui/fields.tsx';
import type { Filter } from '../../ui/filters.tsx';
import { ValueInput } from './inputs.tsx';

const OPERATORS = { '=': 'is', '>=': 'is at least', '<=': 'is at most' };

function describe(text: string, fields: CustomField[]): string {
  const term = readTerm(text);
  if (!term) return text;
  const label = fields.find(({ name }) => name === term.name)?.label ?? term.name;
  return `${label} ${OPERATORS[term.operator as '='] ?? term.operator} ${term.value || 'not set'}`;
}

interface DialogProps {
  fields: CustomField[];
  onAdd(term: string): void;
  onClose(): void;
}

function TermDialog({ fields, onAdd, onClose }: DialogProps): JSX.Element {
  const [{ name, operator, value }, setTerm] = useState({
    name: fields[0]?.name ?? '',
    operator: '=',
    value: '',
  });
  const field = fields.find((each) => each.name === name);
  function add(): void {
    const typed = value.trim();
    if (!typed && operator !== '=') throw fieldError('value', 'is required for this condition');
    if (typed && field?.type === 'number' && !NUMBER.test(typed))
      throw fieldError('value', 'must be a number such as 2.5');
    onAdd(name + operator + typed);
  }
  return (
    <FormDialog title="Filter by a field" submit="Filter" onSubmit={add} onClose={onClose}>
      <SelectField
        label="Field"
        choices={fields.map((each) => [each.name, each.label] as const)}
        chosen={name}
        onChoose={(chosen) => setTerm({ name: chosen, operator: '=', value: '' })}
      />
      {(field?.type === 'number' || field?.type === 'date') && (
        <SelectField
          label="Condition"
          choices={Object.entries(OPERATORS)}
          chosen={operator}
          onChoose={(chosen) => setTerm({ name, operator: chosen, value })}
        />
      )}
      {field && (
        <ValueInput
          key={name}
          field={{ ...field, label: 'Value' }}
          name="value"
          text={value}
          hint="The whole value. Without one, it finds those where the field is not set."
          onEdit={(text) => setTerm({ name, operator, value: text })}
        />
      )}
    </FormDialog>
  );
}

function Terms({ holder }: { holder: FieldHolder }): JSX.Element {
  const fields = useCustomFields(holder);
  const terms = splitTerms(useLocation().query.field ?? '').filter(Boolean);
  const show = (next: string[]): void => setQuery({ field: [...new Set(next)].join(',') });
  return (
    <>
      {terms.map((term) => (
        <Button
          key={term}
          icon={X}
          label={`Remove the filter: ${describe(term, fields)}`}
          onClick={() => show(terms.filter((each) => each !== term))}
        >
          {describe(term, fields)}
        </Button>
      ))}
      {fields.length > 0 && (
        <DialogButton
          icon={ListFilter}
          dialog={(close) => (
            <TermDialog fields={fields} onAdd={(term) => show([...terms, term])} onClose={close} />
          )}
        >
          Filter by a field
        </DialogButton>
      )}
    </>
  );
}

export function customFilter(holder: FieldHolder): Filter {
  return { name: 'field', label: 'Custom fields', control: <Terms holder={holder} /> };
}
