import { oneOf } from '../../lib/formats/text/words.ts';
import { findingStatuses, occurrenceStates, waitingReasons } from '../../lib/tracker/vocabularies.ts';
import type { Command, Input } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { findFinding } from './finding-lookup.ts';
import { collect, idOf, LIST_OPTIONS, queryOf, spaced } from './listing.ts';
import { choosePlaces, pathOf } from './occurrence-lookup.ts';
import { describeOccurrence } from './occurrence-text.ts';
import type { Workspace } from './workspace.ts';

function filtersOf(input: Input): object {
  if (input.flag('waiting') && input.flag('state'))
    throw new UsageError('Give --waiting or --state, not both');
  return {
    ...queryOf(input, 'state', 'finding-status'),
    ...(input.flag('waiting') && { state: 'proposed' }),
    waiting: input.all('why').join(',') || undefined,
    import_id: input.flag('import') ? idOf(input.text('import'), 'imports list') : undefined,
  };
}

export const occurrenceCommands: Command<Workspace>[] = [
  {
    name: 'occurrence list',
    operands: '[finding]',
    summary: 'List the places where one finding, or any, was seen',
    options: {
      '--waiting': 'Only those that wait for a person',
      '--why <list>': `Only those that wait as ${oneOf(waitingReasons)}`,
      '--state <list>': oneOf(occurrenceStates),
      '--finding-status <list>': oneOf(findingStatuses),
      '--import <id>': 'Only those that this import listed',
      '--evidence': 'Show each in full, with its evidence',
      ...LIST_OPTIONS,
    },
    examples: ['--waiting', 'ACME-007', '--why later_evidence --evidence'],
    async run(input, output, connect) {
      const inFull = input.flag('evidence');
      const query = { ...filtersOf(input), evidence_length: inFull || output.json ? undefined : 0 };
      const [typed] = input.operands;
      const workspace = await connect();
      const { tracker, pentestId } = workspace;
      const places = await collect(
        typed === undefined
          ? tracker.items('GET /pentests/{pentest_id}/occurrences', { pentest_id: await pentestId(), query })
          : tracker.items('GET /findings/{finding_id}/occurrences', {
              finding_id: (await findFinding(workspace, typed)).id,
              query,
            }),
      );
      if (inFull && !output.json && places.length > 0)
        return output.lines(spaced(places.map(describeOccurrence)));
      output.table('occurrence', places, {
        ID: (place) => place.id,
        REF: (place) => place.finding_ref,
        SEVERITY: (place) => place.finding_severity,
        FINDING: (place) => place.finding_status,
        STATE: (place) => place.state,
        WAITING: (place) => place.waiting,
        RETEST: (place) => place.retest_result,
        SCOPE: (place) => (place.out_of_scope ? 'out_of_scope' : ''),
        LOCATION: (place) => place.location,
        TITLE: (place) => place.finding_title,
      });
    },
  },
  {
    name: 'occurrence view',
    operands: '<id|ref> [location]',
    summary: 'Show a place with its evidence, and any later evidence',
    examples: ['12', 'ACME-007 192.0.2.10:443/tcp'],
    async run(input, output, connect) {
      const workspace = await connect();
      const ids = await pathOf(workspace, await choosePlaces(workspace, input.operands));
      const place = await workspace.tracker.call(
        'GET /findings/{finding_id}/occurrences/{occurrence_id}',
        ids,
      );
      if (output.json) output.result(place);
      else output.lines(describeOccurrence(place));
    },
  },
];
