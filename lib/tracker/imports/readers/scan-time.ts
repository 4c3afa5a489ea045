import { toInstant } from '../../../text/timestamp.ts';

/** Before nmap existed, so the scanner's clock was not set. */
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
  '+0100': 'CET MET BST WEST WAT',
  '+0200': 'CEST MEST EET SAST CAT',
  '+0300': 'EEST MSK TRT EAT IDT',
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

/** What follows the clock: `CEST`, `GMT+05:30` or `-03`. */
const ZONE = /(?<=:\d\d(?: [AP]M)?) (?![AP]M)(?=[A-Z+-])([A-Z]{2,5})?(?:([+-]\d\d):?(\d\d)?)?/;

/** Such as `Sat Sep 13 22:39:44 CEST 2014` or `Jan 5, 2021 10:24:08 MST`. Without a known zone it is UTC. */
function parseEnglish(written: string): number {
  const [, name = '', hours, minutes = '00'] = ZONE.exec(written) ?? [];
  const offset = hours ? hours + minutes : (OFFSETS.get(name) ?? '+0000');
  return Date.parse(`${written.replace(ZONE, '')} GMT${offset}`);
}

/** From Unix seconds, RFC 3339 or an English date. A time far ahead is dropped, or no later report would count as newer. */
export function scanTime(written = ''): string | undefined {
  const time = /^[A-Z][a-z]{2}[, ].{10,36}$/.test(written)
    ? parseEnglish(written)
    : Number(written) * 1000 || Date.parse(toInstant(written) ?? '');
  return time >= EARLIEST_SCAN_MS && time <= Date.now() + CLOCK_SKEW_MS
    ? new Date(time).toISOString()
    : undefined;
}
