import { digest } from '../../../core/secrets.ts';
import type { Problem } from './problem.ts';

export function digestOf({ kind, basis, lines }: Pick<Problem, 'kind' | 'basis' | 'lines'>): string {
  return digest(JSON.stringify([kind, [...basis, ...[...new Set(lines)].sort()]]));
}
