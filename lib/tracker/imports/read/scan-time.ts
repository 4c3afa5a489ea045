import { quote } from '../../../core/refusal.ts';
import { toInstant } from '../../../formats/text/timestamp.ts';
import type { Warnings } from '../scanner-report.ts';
import { splitDate } from './written-dates.ts';

/** nmap is no older than this, so an earlier time means that the scanner's clock was not set. */
const EARLIEST_SCAN_MS = Date.UTC(1997, 0);
const CLOCK_SKEW_MS = 24 * 60 * 60 * 1000;

/** The abbreviations that Java and PHP print, by offset. Of those with several meanings, the most used one. */
const ZONES_BY_OFFSET = {
  '-1000': 'HST',
  '-0900': 'AKST HDT',
  '-0800': 'PST AKDT',
  '-0700': 'MST PDT',
  '-0600': 'CST MDT',
  '-0500': 'EST CDT COT PET ECT',
  '-0400': 'AST EDT CLT VET BOT',
  '-0330': 'NST',
  '-0300': 'ADT ART BRT CLST UYT',
  '-0230': 'NDT',
  '-0200': 'BRST',
  '+0000': 'UTC GMT UT Z WET WEZ',
  '+0100': 'CET MET MEZ HNEC BST WEST WESZ WAT',
  '+0200': 'CEST MEST MESZ HAEC EET OEZ SAST CAT',
  '+0300': 'EEST OESZ MSK TRT EAT IDT',
  '+0330': 'IRST',
  '+0400': 'GST MSD AZT GET AMT MUT SAMT',
  '+0430': 'IRDT AFT',
  '+0500': 'PKT UZT YEKT',
  '+0530': 'IST',
  '+0545': 'NPT',
  '+0600': 'BDT OMST KGT',
  '+0630': 'MMT',
  '+0700': 'WIB ICT NOVT KRAT',
  '+0800': 'SGT HKT MYT PHT AWST WITA IRKT',
  '+0900': 'JST KST WIT YAKT',
  '+0930': 'ACST',
  '+1000': 'AEST VLAT',
  '+1030': 'ACDT',
  '+1100': 'AEDT',
  '+1200': 'NZST FJT',
  '+1300': 'NZDT',
};
const OFFSETS = new Map(
  Object.entries(ZONES_BY_OFFSET).flatMap(([offset, zones]) =>
    zones.split(' ').map((zone) => [zone, offset]),
  ),
);

/** A time of day, and its zone: `CEST`, `GMT+05:30` or `-03`. */
const CLOCK =
  /^(\d\d?)[:.](\d\d)(?:[:.](\d\d)(?:[.,]\d+)?)? ?([AP]M\b)? ?(\p{L}+)?(?:([+-]\d\d):?(\d\d)?)?$/iu;
const MAX_WRITTEN_LENGTH = 60;

interface ParsedTime {
  time: number;
  unknownZone?: string | undefined;
}

/** Without a known zone it is UTC. */
function parseWritten(written: string): ParsedTime {
  const [date, clock] = (written.length <= MAX_WRITTEN_LENGTH && splitDate(written)) || [];
  const [, hour, minute, second = '00', half, zone = 'UTC', hours, minutes = '00'] =
    CLOCK.exec(clock || '0:00') ?? [];
  const offset = hours ? hours + minutes : OFFSETS.get(zone.toUpperCase());
  const ofDay = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : hour;
  const local = `${date}T${`${ofDay}`.padStart(2, '0')}:${minute}:${second}`;
  const instant = toInstant(local + (offset ?? '+0000').replace(/\d\d$/, ':$&'));
  return { time: Date.parse(instant ?? ''), unknownZone: offset ? undefined : zone };
}

function parse(written: string): ParsedTime {
  const time = Number(written) * 1000 || Date.parse(toInstant(written) ?? '');
  return time ? { time } : parseWritten(written);
}

/** A time in the future is dropped, or no later report would count as newer. */
function plausible(time: number): string | undefined {
  return time >= EARLIEST_SCAN_MS && time <= Date.now() + CLOCK_SKEW_MS
    ? new Date(time).toISOString()
    : undefined;
}

/** From Unix seconds, RFC 3339 or a date that can be read in only one way. */
export function scanTime(written = ''): string | undefined {
  return plausible(parse(written).time);
}

/** Like `scanTime`, for tools whose times depend on a locale or pass through spreadsheets. */
export function checkedTime(
  written: string | undefined,
  line: number,
  warnings: Warnings,
): string | undefined {
  if (!written || /^(?:n\/a|0)$/i.test(written)) return undefined;
  const { time, unknownZone } = parse(written);
  const instant = plausible(time);
  if (!instant) {
    const problem = Number.isNaN(time) ? 'cannot be read with certainty' : 'comes from a wrong clock';
    warnings.addOnce(
      'time',
      line,
      `the time ${quote(written)} ${problem}, so the time of the import counts for it and any like it`,
    );
  } else if (unknownZone)
    warnings.addOnce('zone', line, `the time zone ${quote(unknownZone)} is not known, so it counts as UTC`);
  return instant;
}
