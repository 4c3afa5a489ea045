import type { JSX } from 'preact';
import type { ImportResult } from '../../../../tracker/imports/schemas.ts';
import { plural } from '../../ui/format.ts';
import { CodeBlock } from '../../ui/layout.tsx';

type Counts = ImportResult['created'] & { occurrences?: number };

/** Such as "Added 2 assets, 1 port.", or nothing. */
export function counted(
  verb: string,
  { assets, ports, observations, findings, occurrences }: Counts,
): string {
  const parts = Object.entries({ assets, ports, observations, findings, places: occurrences ?? 0 })
    .filter(([, count]) => count > 0)
    .map(([things, count]) => plural(count, things.slice(0, -1)));
  return parts.length > 0 ? `${verb} ${parts.join(', ')}.` : '';
}

interface Props {
  result: Pick<ImportResult, 'created' | 'updated' | 'occurrences' | 'warnings'>;
  isPreview?: boolean;
}

export function ResultSummary({
  result: { created, updated, occurrences, warnings },
  isPreview,
}: Props): JSX.Element {
  const sentences = [
    counted(isPreview ? 'Would add' : 'Added', { ...created, occurrences: occurrences?.created }),
    counted(isPreview ? 'Would update' : 'Updated', updated),
    occurrences?.seen_again && `Lists ${plural(occurrences.seen_again, 'known place')} again.`,
  ];
  return (
    <div>
      <p>{sentences.filter(Boolean).join(' ') || 'Nothing new.'}</p>
      {warnings.length > 0 && (
        <details>
          <summary class="muted">{plural(warnings.length, 'warning')}</summary>
          <CodeBlock>{warnings.join('\n')}</CodeBlock>
        </details>
      )}
    </div>
  );
}
