import type { Pentest } from '../../operations/pentest.ts';
import { weekdays } from '../../vocabularies.ts';

type Schedule = Pick<
  Pentest,
  'status' | 'scans_paused' | 'starts_on' | 'ends_on' | 'time_zone' | 'scan_windows'
>;

/** The date and time in the engagement's time zone. */
interface LocalTime {
  date: string;
  time: string;
}

function localTime(now: Date, timeZone: string): LocalTime {
  const parts = new Intl.DateTimeFormat('en-US', {
    timeZone,
    hourCycle: 'h23',
    year: 'numeric',
    month: '2-digit',
    day: '2-digit',
    hour: '2-digit',
    minute: '2-digit',
  }).formatToParts(now);
  const { year, month, day, hour, minute } = Object.fromEntries(
    parts.map(({ type, value }) => [type, value]),
  );
  return { date: `${year}-${month}-${day}`, time: `${hour}:${minute}` };
}

function isOpen({ days, from, to }: Pentest['scan_windows'][number], { date, time }: LocalTime): boolean {
  const opened = (daysAgo: number): boolean =>
    days.some((day) => (weekdays.indexOf(day) + 1 + daysAgo) % 7 === new Date(date).getUTCDay());
  if (from < to) return opened(0) && from <= time && time < to;
  // An overnight window belongs to the day on which it opens.
  return (opened(0) && from <= time) || (opened(1) && time < to);
}

/** Why no task of an engagement may run at this moment, or nothing if they may. */
export function whyNotNow(pentest: Schedule, now: Date): string | undefined {
  const { status, scans_paused, starts_on, ends_on, time_zone, scan_windows } = pentest;
  if (status === 'completed' || status === 'archived') return `The engagement is ${status}`;
  if (scans_paused) return 'Scans are paused';
  const local = localTime(now, time_zone);
  if (starts_on && local.date < starts_on) return `The engagement starts on ${starts_on} (${time_zone})`;
  if (ends_on && local.date > ends_on) return `The engagement ended on ${ends_on} (${time_zone})`;
  if (scan_windows.length === 0 || scan_windows.some((window) => isOpen(window, local))) return undefined;
  return `No scan window is open (${time_zone})`;
}
