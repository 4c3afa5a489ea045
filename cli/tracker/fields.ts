import { ApiError } from '../../lib/client/http.ts';
import type { BodyOf, TrackerClient } from '../../lib/client/tracker.ts';
import { quote } from '../../lib/core/refusal.ts';
import { oneOf } from '../../lib/formats/text/words.ts';
import type { CustomField, FieldHolder } from '../../lib/tracker/fields/schemas.ts';
import { fieldHolders, fieldTypes } from '../../lib/tracker/vocabularies.ts';
import type { Command, Input, Options } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { pairsOf } from './field-values.ts';
import { collect, fieldsOf } from './listing.ts';
import type { Workspace } from './workspace.ts';

const FOR_OPTION: Options = { '--for <records>': oneOf(fieldHolders) };
const DEFINITION_OPTIONS: Options = {
  '--type <type>': oneOf(fieldTypes),
  '--choice <choice>': 'One of all its choices; repeat for each',
  '--in-report <yes|no>': 'Whether the standard layout prints it for the client',
  '--required <yes|no>': "Whether the report's checks name a record that lacks it",
  '--position <number>': 'Its place among the others, from 1',
};

function holderOf(input: Input): FieldHolder | undefined {
  const typed = input.text('for');
  const holder = fieldHolders.find((each) => each === typed?.toLowerCase().replace(/s$/, ''));
  if (typed === undefined || holder) return holder;
  throw new UsageError(`--for takes ${oneOf(fieldHolders)}, not ${quote(typed)}`);
}

function definitionOf(input: Input): BodyOf<'PATCH /org/fields/{field_id}'> {
  const given = {
    ...fieldsOf(input, 'label', 'type'),
    choices: input.flag('choice') ? input.all('choice') : undefined,
    in_report: input.yesOrNo('in-report'),
    required: input.yesOrNo('required'),
    position: input.count('position'),
    replace: input.flag('replace') ? Object.fromEntries(pairsOf(input, 'replace', 'old=new')) : undefined,
  };
  return Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
}

function listFields(tracker: TrackerClient, applies_to?: FieldHolder): Promise<CustomField[]> {
  return collect(tracker.items('GET /org/fields', { query: { applies_to } }));
}

async function findField(tracker: TrackerClient, typed = '', holder?: FieldHolder): Promise<CustomField> {
  const fields = await listFields(tracker, holder);
  const [field, other] = fields.filter(({ id, name }) => name === typed || String(id) === typed);
  if (!field) throw new Error(`No custom field is called ${quote(typed)}; see "field list"`);
  if (other) throw new UsageError(`Findings and engagements both have ${typed}; add --for`);
  return field;
}

/** For `catch`: says which option gets past a refusal to lose values. */
function adviseOnValues(error: unknown): never {
  if (!(error instanceof ApiError)) throw error;
  const { unfit_values, held_by } = error.details;
  if (unfit_values) throw new Error(`${error.message}, with --replace old=new or --replace old=`);
  throw held_by ? new Error(`It has a value in ${held_by}; add --discard-values to lose those`) : error;
}

export const fieldCommands: Command<Workspace>[] = [
  {
    name: 'field list',
    summary: "List the organization's custom fields",
    options: FOR_OPTION,
    examples: ['', '--for finding --json'],
    async run(input, output, connect) {
      const holder = holderOf(input);
      output.table('custom field', await listFields((await connect()).tracker, holder), {
        ID: (field) => field.id,
        FOR: (field) => field.applies_to,
        NAME: (field) => field.name,
        TYPE: (field) => field.type,
        PRINTED: (field) => (field.printed ? 'yes' : 'no'),
        REQUIRED: (field) => (field.required ? 'yes' : 'no'),
        LABEL: (field) => field.label,
        CHOICES: (field) => field.choices.join(', '),
      });
    },
  },
  {
    name: 'field create',
    operands: '<label>',
    summary: 'Define a custom field',
    options: {
      '--for <records>': `${oneOf(fieldHolders)} (required)`,
      '--name <name>': 'What --field and templates call it, for good (default: made from the label)',
      ...DEFINITION_OPTIONS,
    },
    examples: [
      'Likelihood --for finding --choice Low --choice High --in-report yes',
      '"Client contact" --for engagement',
    ],
    async run(input, output, connect) {
      const applies_to = holderOf(input);
      if (!applies_to) throw new UsageError('--for is required');
      const body = {
        ...definitionOf(input),
        applies_to,
        name: input.text('name'),
        label: input.operands[0] ?? '',
      };
      const field = await (await connect()).tracker.call('POST /org/fields', { body });
      output.result(field, `Defined ${field.name} for ${applies_to}s`);
    },
  },
  {
    name: 'field edit',
    operands: '<name|id>',
    summary: 'Change a custom field, and carry its values over',
    options: {
      ...FOR_OPTION,
      '--label <label>': 'What forms and reports call it',
      ...DEFINITION_OPTIONS,
      '--replace <old=new>': 'What a value that records hold becomes; old= clears it. Repeat for several',
    },
    examples: ['likelihood --required yes', 'likelihood --choice Low --choice Likely --replace High=Likely'],
    async run(input, output, connect) {
      const [holder, body] = [holderOf(input), definitionOf(input)];
      if (Object.keys(body).length === 0) throw new UsageError('Name something to change, such as --label');
      const { tracker } = await connect();
      const { id: field_id } = await findField(tracker, input.operands[0], holder);
      const field = await tracker
        .call('PATCH /org/fields/{field_id}', { field_id, body })
        .catch(adviseOnValues);
      output.result(field, `Changed field ${field.name}`);
    },
  },
  {
    name: 'field delete',
    operands: '<name|id>',
    summary: 'Delete a custom field',
    options: {
      ...FOR_OPTION,
      '--yes': 'Confirm (required)',
      '--discard-values': 'Even if records hold a value',
    },
    examples: ['likelihood --yes'],
    async run(input, output, connect) {
      const holder = holderOf(input);
      if (!input.flag('yes')) throw new UsageError('This cannot be undone; add --yes to confirm');
      const { tracker } = await connect();
      const field = await findField(tracker, input.operands[0], holder);
      const query = { discard_values: input.flag('discard-values') };
      await tracker
        .call('DELETE /org/fields/{field_id}', { field_id: field.id, query })
        .catch(adviseOnValues);
      output.result(field, `Deleted field ${field.name}`);
    },
  },
];
