import { scoreVector } from './score.ts';
import { hasMetrics, versionOf } from './versions.ts';

/** The `cvss_vector` of a request. Without a score it is a prefix alone, which can only repeat what is stored. */
export interface GivenCvss {
  vector: string;
  score?: number;
}

export function readGivenCvss(text: string): GivenCvss {
  const vector = text.trim().toUpperCase();
  return versionOf(vector) && !hasMetrics(vector) ? { vector } : scoreVector(text);
}
