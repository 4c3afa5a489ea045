import { maskSecrets } from '../../findings/printing/mask.ts';
import { MASK } from '../../findings/printing/values.ts';
import type { Place, Problem, Problems } from './problem.ts';
import type { ReportCheck } from './schemas.ts';

const MAX_OTHER_PLACES = 10;

export type Verdict = Omit<Problem, 'basis' | 'lines' | 'secrets'> & Pick<ReportCheck, 'digest' | 'waiver'>;

/** A secret that was recognised in one place may also stand where nothing gives it away. */
export function secretHider(problems: Problems): (text: string) => string {
  const values = new Set<string>();
  for (const { secrets } of problems.values()) for (const value of secrets ?? []) values.add(value);
  const longestFirst = [...new Set(Array.from(values, ({ length }) => length))].sort((a, b) => b - a);
  // A text is short and there may be many values, so its parts are looked up.
  return (text) => {
    let kept = text;
    for (const length of longestFirst)
      for (let at = 0; at + length <= text.length; at++) {
        const part = text.slice(at, at + length);
        if (values.has(part)) kept = kept.replaceAll(part, MASK);
      }
    return kept;
  };
}

export function placeName({ name }: Place): string {
  return maskSecrets(name);
}

/** Some of the problems as the API gives them. */
export function toChecks(verdicts: Verdict[], all: Problems, baseUrl: string): ReportCheck[] {
  const hide = secretHider(all);
  const shown = (place: Place): ReportCheck['also_in'][number] => ({
    place: placeName(place),
    link: `${baseUrl}/#${place.path}`,
    finding_id: place.findingId ?? null,
  });
  return verdicts.map(({ digest, kind, message, places, quote, count, waiver }) => ({
    digest,
    kind,
    message,
    ...shown(places[0]),
    quote: quote ? hide(quote) : null,
    count: count ?? 1,
    also_in: places.slice(1, 1 + MAX_OTHER_PLACES).map(shown),
    waiver,
  }));
}
