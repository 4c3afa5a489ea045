// The CLI and the panel's lists import this file, so it must not import the calculator.

/** Newest first. */
export const cvssVersions = ['4.0', '3.1', '3.0', '2.0'] as const;
export type CvssVersion = (typeof cvssVersions)[number];

/** A score that a scanner gave without its metrics has only the prefix for a vector, or none if it named no version. */
export interface Cvss {
  cvss_vector: string | null;
  cvss_score: number | null;
}

export function prefixOf(version: CvssVersion): string {
  return `CVSS:${version}`;
}

export function versionOf(vector: string | null): CvssVersion | undefined {
  const prefix = vector?.split('/', 1)[0];
  return cvssVersions.find((version) => prefix === prefixOf(version));
}

export function hasMetrics(vector: string | null): vector is string {
  return vector?.includes('/') ?? false;
}

/** Such as `5.3 CVSS:3.1/AV:N/…`. */
export function describeCvss({ cvss_score, cvss_vector }: Cvss): string | null {
  return cvss_score === null ? null : `${cvss_score.toFixed(1)} ${cvss_vector ?? ''}`.trim();
}
