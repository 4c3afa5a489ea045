import { quote } from '../../lib/core/refusal.ts';
import type { Pentest } from '../../lib/tracker/operations/pentest.ts';
import { weekdays } from '../../lib/tracker/vocabularies.ts';
import type { Command, Input } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import type { Output } from '../terminal/output.ts';
import { withEtag } from './etag.ts';
import type { Workspace } from './workspace.ts';

type TestWindow = Pentest['scan_windows'][number];

const DAY_NAMES = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];

/** `mon-fri`, `sat,sun` or `fri-mon`. */
function readDays(typed: string): TestWindow['days'] {
  const chosen = new Set<number>();
  for (const part of typed.toLowerCase().split(',')) {
    const ends = part
      .split('-')
      .map((day) => DAY_NAMES.findIndex((name) => day.trim().length >= 3 && name.startsWith(day.trim())));
    const [first = -1, last = first] = ends;
    if (ends.length > 2 || ends.includes(-1))
      throw new UsageError(`The days must be like mon-fri or sat,sun, not ${quote(typed)}`);
    for (let step = 0; step <= (last - first + 7) % 7; step++) chosen.add((first + step) % 7);
  }
  return weekdays.filter((_, at) => chosen.has(at));
}

function readWindow({ operands: [days = '', hours = ''] }: Input): TestWindow {
  const [, from, to] = /^(\d?\d:[0-5]\d)-(\d?\d:[0-5]\d)$/.exec(hours) ?? [];
  if (!from || !to) throw new UsageError(`The hours must be like 09:00-17:00, not ${quote(hours)}`);
  return { days: readDays(days), from: from.padStart(5, '0'), to: to.padStart(5, '0') };
}

function describe({ days, from, to }: TestWindow): string {
  return `${weekdays.filter((day) => days.includes(day))} ${from}-${to}`;
}

function show({ scan_windows, time_zone }: Pentest, output: Output): void {
  output.table('test window', scan_windows, {
    DAYS: ({ days }) => days.join(','),
    HOURS: ({ from, to }) => `${from}-${to}`,
    ZONE: () => time_zone,
  });
  if (scan_windows.length === 0) output.note('Without a window, scans may run at any hour');
}

/** Fails, rather than overwrite them, if a colleague changes the windows meanwhile. */
async function changeWindows(
  { tracker, pentestId }: Workspace,
  change: (windows: TestWindow[]) => TestWindow[],
): Promise<Pentest> {
  const pentest_id = await pentestId();
  const { scan_windows, etag } = await withEtag<Pentest>(
    tracker.send('GET /pentests/{pentest_id}', { pentest_id }),
  );
  return tracker.call('PATCH /pentests/{pentest_id}', {
    pentest_id,
    body: { scan_windows: change(scan_windows) },
    headers: { 'If-Match': etag ?? '*' },
  });
}

function without(windows: TestWindow[], window: TestWindow): TestWindow[] {
  return windows.filter((each) => describe(each) !== describe(window));
}

export const windowCommands: Command<Workspace>[] = [
  {
    name: 'window list',
    summary: 'List the test windows, the hours in which scans may run',
    examples: [''],
    async run(_input, output, connect) {
      const { tracker, pentestId } = await connect();
      show(await tracker.call('GET /pentests/{pentest_id}', { pentest_id: await pentestId() }), output);
    },
  },
  {
    name: 'window add',
    operands: '<days> <hours>',
    summary: "Add a test window, in the engagement's time zone",
    examples: ['mon-fri 09:00-17:00', 'fri,sat 22:00-06:00'],
    async run(input, output, connect) {
      const window = readWindow(input);
      show(await changeWindows(await connect(), (all) => [...without(all, window), window]), output);
    },
  },
  {
    name: 'window remove',
    operands: '<days> <hours>',
    summary: 'Remove a test window',
    options: { '--yes': 'Confirm removing the last one, after which scans may run at any hour' },
    examples: ['mon-fri 09:00-17:00'],
    async run(input, output, connect) {
      const window = readWindow(input);
      const pentest = await changeWindows(await connect(), (all) => {
        const rest = without(all, window);
        if (rest.length === all.length)
          throw new Error(`There is no window ${describe(window)}; see "window list"`);
        if (rest.length === 0 && !input.flag('yes'))
          throw new UsageError('Without this last window, scans may run at any hour; add --yes');
        return rest;
      });
      show(pentest, output);
    },
  },
];
