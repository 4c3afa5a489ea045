import type { ItemOf, TrackerClient } from '../../lib/client/tracker.ts';
import { messageOf } from '../../lib/core/errors.ts';
import { quote } from '../../lib/core/refusal.ts';
import { labelOf, oneOf } from '../../lib/formats/text/words.ts';
import { reportCheckKinds } from '../../lib/tracker/vocabularies.ts';
import type { Command, Input } from '../terminal/command.ts';
import { PartialFailure, UsageError } from '../terminal/failure.ts';
import type { Output } from '../terminal/output.ts';
import { counted } from '../terminal/text.ts';
import { collect, indented, queryOf, spaced } from './listing.ts';
import type { Workspace } from './workspace.ts';

const CHECKS = 'GET /pentests/{pentest_id}/report/checks';
const KIND_OPTION = { '--kind <kind>': oneOf(reportCheckKinds) };

type Check = ItemOf<typeof CHECKS>;

function describeCheck({
  digest,
  kind,
  place,
  message,
  quote,
  count,
  also_in,
  link,
  waiver,
}: Check): string[] {
  const times = quote && count > 1 ? ` (${count} times)` : '';
  const details = [
    message + times,
    quote && `> ${quote}`,
    also_in.length > 0 && `Also in ${also_in.map((other) => other.place).join('; ')}`,
    waiver ? `Waived by ${waiver.waived_by}: ${waiver.reason}` : link,
  ];
  return [`${digest}  ${labelOf(kind)}: ${place}`, ...indented(details.flatMap((line) => line || []))];
}

function standing(count: number): string {
  return `${counted(count, 'check')} ${count === 1 ? 'stands' : 'stand'}`;
}

async function readChecks({ tracker, pentestId }: Workspace, input: Input): Promise<Check[]> {
  return collect(tracker.items(CHECKS, { pentest_id: await pentestId(), query: queryOf(input, 'kind') }));
}

/** For a download, which no check stops. It gives the first of each kind. */
export async function noteChecks(tracker: TrackerClient, pentest_id: number, output: Output): Promise<void> {
  const checks = await collect(tracker.items(CHECKS, { pentest_id })).catch((error) =>
    output.note(`The report could not be checked: ${messageOf(error)}`),
  );
  const unwaived = checks?.filter(({ waiver }) => !waiver) ?? [];
  if (unwaived.length === 0) return;
  output.note(`${standing(unwaived.length)}; see "report checks" before you send this`);
  for (const kind of reportCheckKinds) {
    const [first, ...more] = unwaived.filter((check) => check.kind === kind);
    if (first)
      output.note(`  ${first.place}: ${first.message}${more.length ? ` (and ${more.length} more)` : ''}`);
  }
}

export const reportCheckCommands: Command<Workspace>[] = [
  {
    name: 'report checks',
    summary: 'List what to mend before the report is sent; exits with 3 while any stands',
    options: KIND_OPTION,
    examples: ['', '--kind secret,other_engagement'],
    async run(input, output, connect) {
      const checks = await readChecks(await connect(), input);
      output.result(checks, ...spaced(checks.map(describeCheck)));
      const count = checks.filter(({ waiver }) => !waiver).length;
      if (count > 0)
        throw new PartialFailure(
          `${standing(count)}; mend ${count === 1 ? 'it' : 'them'}, or see "report waive"`,
        );
      output.note('No check stands');
    },
  },
  {
    name: 'report waive',
    operands: '[...digests]',
    summary: 'Waive checks, or all of a kind, until their text changes',
    options: { '--reason <text>': 'Why the report may go out so (required)', ...KIND_OPTION },
    examples: [
      '3f9a1c07d2b84e65 --reason "A default password"',
      '--kind waiting --reason "An interim report"',
    ],
    async run(input, output, connect) {
      const reason = input.required('reason');
      if (input.flag('kind') === input.operands.length > 0)
        throw new UsageError('Choose the checks by their digests or by --kind; see "report checks"');
      const workspace = await connect();
      const digests = input.flag('kind')
        ? (await readChecks(workspace, input)).map(({ digest }) => digest)
        : input.operands;
      if (digests.length === 0) return output.result({ updated: 0 }, 'There is no such check');
      const result = await workspace.tracker.call('POST /pentests/{pentest_id}/report/waivers', {
        pentest_id: await workspace.pentestId(),
        body: { digests, reason },
      });
      output.result(result, `Waived ${counted(result.updated, 'check')}`);
    },
  },
  {
    name: 'report withdraw',
    operands: '<digest>',
    summary: 'Withdraw the waiver of a check, so that it stands again',
    examples: ['3f9a1c07d2b84e65'],
    async run(input, output, connect) {
      const [digest = ''] = input.operands;
      const workspace = await connect();
      const waiver = (await readChecks(workspace, input)).find((check) => check.digest === digest)?.waiver;
      if (!waiver) throw new Error(`No check ${quote(digest)} is waived; see "report checks"`);
      await workspace.tracker.call('DELETE /pentests/{pentest_id}/report/waivers/{waiver_id}', {
        pentest_id: await workspace.pentestId(),
        waiver_id: waiver.id,
      });
      output.result({ digest }, `Check ${digest} stands again`);
    },
  },
];
