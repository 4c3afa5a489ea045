import { ApiError } from '../../lib/client/http.ts';
import { quote } from '../../lib/core/refusal.ts';
import type { Piece } from '../../lib/tracker/reports/pieces/schemas.ts';
import type { Command, Input, Options } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { IF_MATCH_OPTION, ifMatchOf } from './etag.ts';
import { findFinding } from './finding-lookup.ts';
import { collect, labelled, linesOf, section } from './listing.ts';
import { choosePlaces, pathOf } from './occurrence-lookup.ts';
import type { Workspace } from './workspace.ts';

interface ChosenPiece {
  name: string;
  read(): Promise<Piece>;
  change(request: { body: { unmasked: boolean }; headers?: Record<string, string> }): Promise<unknown>;
}

type Choose = (input: Input, workspace: Workspace) => Promise<ChosenPiece>;

const choosePlace: Choose = async (input, workspace) => {
  const ids = await pathOf(workspace, await choosePlaces(workspace, input.operands));
  const path = '/findings/{finding_id}/occurrences/{occurrence_id}/printed';
  return {
    name: `the evidence of place ${ids.occurrence_id}`,
    read: () => workspace.tracker.call(`GET ${path}`, ids),
    change: (request) => workspace.tracker.call(`PATCH ${path}`, { ...ids, ...request }),
  };
};

async function chooseAttachment(
  { tracker }: Workspace,
  finding_id: number,
  typed: string,
): Promise<ChosenPiece> {
  const all = await collect(tracker.items('GET /findings/{finding_id}/attachments', { finding_id }));
  const [file, second] = all.filter(({ id, name }) => [name, String(id)].includes(typed));
  if (!file) throw new ApiError(404, `The finding has no attachment ${quote(typed)}; see "finding view"`);
  if (second) throw new UsageError(`${quote(typed)} names several attachments; give one id`);
  const ids = { finding_id, attachment_id: file.id };
  const path = '/findings/{finding_id}/attachments/{attachment_id}/printed';
  return {
    name: file.name,
    read: () => tracker.call(`GET ${path}`, ids),
    change: (request) => tracker.call(`PATCH ${path}`, { ...ids, ...request }),
  };
}

const chooseInFinding: Choose = async (input, workspace) => {
  const { id: finding_id, ref } = await findFinding(workspace, input.operands[0]);
  const attachment = input.text('attachment');
  if (attachment !== undefined) return chooseAttachment(workspace, finding_id, attachment);
  const path = '/findings/{finding_id}/reproduction/printed';
  return {
    name: `the reproduction of ${ref}`,
    read: () => workspace.tracker.call(`GET ${path}`, { finding_id }),
    change: (request) => workspace.tracker.call(`PATCH ${path}`, { finding_id, ...request }),
  };
};

function describe({ text, form, secrets, unmasked, etag }: Piece): string[] {
  const state = unmasked ? 'unmasked' : 'masked';
  return [
    ...labelled({
      Prints: form,
      Secrets: secrets > 0 || unmasked ? `${secrets}, ${state}` : 'none',
      ETag: etag,
    }),
    ...section('Text', linesOf(text)),
  ];
}

function commandsFor(
  group: string,
  what: string,
  choose: Choose,
  usage: { operands: string; options?: Options; examples: string[] },
): Command<Workspace>[] {
  const setMasks =
    (unmasked: boolean): Command<Workspace>['run'] =>
    async (input, output, connect) => {
      const headers = ifMatchOf(input);
      const { name, read, change } = await choose(input, await connect());
      await change({ body: { unmasked }, headers });
      output.result(await read(), `The report ${unmasked ? 'prints' : 'masks'} the secrets in ${name}`);
    };
  return [
    {
      ...usage,
      name: `${group} preview`,
      summary: `Show ${what} as the report prints it`,
      async run(input, output, connect) {
        const piece = await (await choose(input, await connect())).read();
        output.result(piece, ...describe(piece));
      },
    },
    {
      ...usage,
      name: `${group} unmask`,
      summary: `Let the client read the secrets in ${what}`,
      options: { ...usage.options, ...IF_MATCH_OPTION },
      run: setMasks(true),
    },
    { ...usage, name: `${group} mask`, summary: 'Mask those secrets again', run: setMasks(false) },
  ];
}

export const findingMaskingCommands = commandsFor(
  'finding',
  'the reproduction or a text file',
  chooseInFinding,
  {
    operands: '<finding>',
    options: { '--attachment <id|name>': 'This text attachment, in place of the reproduction' },
    examples: ['ACME-007', 'ACME-007 --attachment request.txt'],
  },
);

export const occurrenceMaskingCommands = commandsFor('occurrence', "a place's evidence", choosePlace, {
  operands: '<id|ref> [location]',
  examples: ['12', 'ACME-007 192.0.2.10:443/tcp'],
});
