const DAY_MS = 86_400_000;

export function daysFromNow(days: number): Date {
  return new Date(Date.now() + days * DAY_MS);
}

export function dateIn(days: number): string {
  return daysFromNow(days).toISOString().slice(0, 10);
}
