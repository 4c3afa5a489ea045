import { quote } from '../../lib/core/refusal.ts';
import type { WordTemplate } from '../../lib/tracker/reports/templates/schemas.ts';
import type { Command } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import type { Output } from '../terminal/output.ts';
import { counted } from '../terminal/text.ts';
import { destinationOf, downloadOptions, saveDownload } from './download.ts';
import { checkUploads, chosenName, uploadOf } from './upload.ts';
import type { Workspace } from './workspace.ts';

const DOWNLOAD_NAME = 'report-template.docx';
const STANDARD = 'Reports use the standard template';

function describe(template: WordTemplate | null): string {
  if (!template) return STANDARD;
  return `Reports use ${template.name} (${counted(template.size, 'byte')}), with ${template.placeholders.join(', ')}`;
}

function warn(output: Output, template: WordTemplate | null): void {
  for (const warning of template?.warnings ?? []) output.note(warning);
}

/** By its name, with or without the ending, or else by its id. */
function pick(templates: { id: number; name: string }[], typed: string): number {
  const named = (wanted: string): number | undefined =>
    templates.find(({ name }) => name.toLowerCase() === wanted.toLowerCase())?.id;
  const id =
    named(typed) ?? named(`${typed}.docx`) ?? templates.find((each) => String(each.id) === typed)?.id;
  if (id) return id;
  const names = templates.map(({ name }) => quote(name)).join(', ') || 'none';
  throw new Error(`There is no template ${quote(typed)}; the organization has ${names}`);
}

async function templateId({ tracker }: Workspace, typed: string): Promise<number> {
  return pick((await tracker.call('GET /org/report-templates')).items, typed);
}

export const reportTemplateCommands: Command<Workspace>[] = [
  {
    name: 'report-template list',
    summary: "List the organization's Word templates",
    examples: [''],
    async run(_input, output, connect) {
      const { items } = await (await connect()).tracker.call('GET /org/report-templates');
      output.table('template', items, {
        ID: ({ id }) => id,
        NAME: ({ name }) => name,
        DEFAULT: ({ is_default }) => (is_default ? 'yes' : ''),
        'USED BY': ({ used_by: { total, codes } }) =>
          codes.join(', ') + (total > codes.length ? ` and ${total - codes.length} more` : ''),
      });
    },
  },
  {
    name: 'report-template show',
    summary: 'Show the default Word template',
    examples: [''],
    async run(_input, output, connect) {
      const state = await (await connect()).tracker.call('GET /org/report-template');
      output.result(state, describe(state.template));
      warn(output, state.template);
    },
  },
  {
    name: 'report-template upload',
    operands: '<file>',
    summary: "Set the default Word template, or replace a template's file",
    options: { '--replace <template>': 'The name or id of the one to replace (default: the default one)' },
    examples: ['house-style.docx', 'german.docx --replace German'],
    async run(input, output, connect) {
      const [file = ''] = input.operands;
      await checkUploads([file]);
      const workspace = await connect();
      const replaced = input.text('replace');
      if (replaced === undefined) {
        const state = await workspace.tracker.call('PUT /org/report-template', await uploadOf(file, output));
        output.result(state, describe(state.template));
        return warn(output, state.template);
      }
      const template = await workspace.tracker.call('PUT /org/report-templates/{template_id}', {
        template_id: await templateId(workspace, replaced),
        // Without a name, the template keeps its own.
        ...(await uploadOf(file, output, { name: '' })),
      });
      output.result(
        template,
        `Replaced ${template.name}, of ${counted(template.used_by.total, 'engagement')}`,
      );
      warn(output, template);
    },
  },
  {
    name: 'report-template add',
    operands: '<file>',
    summary: 'Add a Word template for engagements to pick',
    options: { '--name <name>': "What to call it (default: the file's name)" },
    examples: ['german.docx --name German'],
    async run(input, output, connect) {
      const [file = ''] = input.operands;
      const name = chosenName(input, [file]);
      await checkUploads([file]);
      const { tracker } = await connect();
      const template = await tracker.call(
        'POST /org/report-templates',
        await uploadOf(file, output, { name }),
      );
      output.result(template, `Added template ${template.id}, ${template.name}`);
      warn(output, template);
    },
  },
  {
    name: 'report-template edit',
    operands: '<template>',
    summary: 'Rename a Word template, or make it the default',
    options: {
      '--name <name>': 'Its new name',
      '--default <yes|no>': 'Whether engagements that have picked none use it',
    },
    examples: ['German --default yes'],
    async run(input, output, connect) {
      const answer = input.text('default')?.toLowerCase();
      if (answer !== undefined && answer !== 'yes' && answer !== 'no')
        throw new UsageError(`--default takes yes or no, not ${quote(answer)}`);
      const body = {
        name: input.text('name'),
        is_default: answer === undefined ? undefined : answer === 'yes',
      };
      if (body.name === undefined && body.is_default === undefined)
        throw new UsageError('Give --name or --default');
      const workspace = await connect();
      const template_id = await templateId(workspace, input.operands[0] ?? '');
      const template = await workspace.tracker.call('PATCH /org/report-templates/{template_id}', {
        template_id,
        body,
      });
      output.result(template, `Changed ${template.name}`);
    },
  },
  {
    name: 'report-template use',
    operands: '[template]',
    summary: "Pick the engagement's Word template, or show it and the choices",
    options: { '--default': "Follow the organization's default", '--standard': "Use Parapet's standard one" },
    examples: ['', 'German', '--default'],
    async run(input, output, connect) {
      const [typed] = input.operands;
      const standard = input.flag('standard');
      const given = [typed !== undefined, standard, input.flag('default')].filter(Boolean).length;
      if (given > 1) throw new UsageError('Give only one of a template, --default and --standard');
      const { tracker, pentestId } = await connect();
      const pentest_id = await pentestId();
      let choice = await tracker.call('GET /pentests/{pentest_id}/report/template', { pentest_id });
      if (given) {
        const body = { template_id: typed === undefined ? null : pick(choice.templates, typed), standard };
        choice = await tracker.call('PUT /pentests/{pentest_id}/report/template', { pentest_id, body });
      }
      const why = choice.template_id || choice.standard ? '' : ', as the default';
      output.result(
        choice,
        `The report uses ${choice.name ?? 'the standard template'}${why}`,
        ...(given ? [] : choice.templates.map(({ id, name }) => `  ${id}  ${name}`)),
      );
    },
  },
  {
    name: 'report-template download',
    operands: '[template]',
    summary: 'Download a Word template, or the default one',
    options: { '--starter': 'The standard one, to start your own from', ...downloadOptions(DOWNLOAD_NAME) },
    examples: ['', 'German', '--starter -o house-style.docx'],
    async run(input, output, connect) {
      const [typed] = input.operands;
      if (typed !== undefined && input.flag('starter'))
        throw new UsageError('Give a template or --starter, not both');
      const destination = destinationOf(input, DOWNLOAD_NAME);
      const workspace = await connect();
      const response = await (typed === undefined
        ? workspace.tracker.send(`GET /org/report-template/${input.flag('starter') ? 'starter' : 'download'}`)
        : workspace.tracker.send('GET /org/report-templates/{template_id}/download', {
            template_id: await templateId(workspace, typed),
          }));
      await saveDownload(response, destination, output);
    },
  },
  {
    name: 'report-template delete',
    operands: '[template]',
    summary: 'Delete a Word template, or the default one',
    options: {
      '--yes': 'Confirm (required)',
      '--force': 'Delete the named one even if engagements use it; they then follow the default',
    },
    examples: ['--yes', 'German --yes'],
    async run(input, output, connect) {
      const [typed] = input.operands;
      if (!input.flag('yes')) throw new UsageError('This cannot be undone; add --yes to confirm');
      if (typed === undefined && input.flag('force'))
        throw new UsageError("--force needs a template's name or id");
      const workspace = await connect();
      if (typed === undefined) {
        await workspace.tracker.call('DELETE /org/report-template');
        return output.result({ template: null }, STANDARD);
      }
      const template_id = await templateId(workspace, typed);
      const query = { force: input.flag('force') };
      await workspace.tracker.call('DELETE /org/report-templates/{template_id}', { template_id, query });
      output.result({ id: template_id }, `Deleted template ${template_id}`);
    },
  },
];
