import type { JSX } from 'preact';
import type { ImportResult } from '../../../../tracker/imports/schemas.ts';
import { plural } from '../../ui/format.ts';
import { CodeBlock } from '../../ui/layout.tsx';

function counted(verb: string, { assets, ports, observations, findings }: ImportResult['created']): string {
  const parts = Object.entries({ assets, ports, observations, findings })
    .filter(([, count]) => count > 0)
    .map(([things, count]) => plural(count, things.slice(0, -1)));
  return parts.length > 0 ? `${verb} ${parts.join(', ')}.` : '';
}

export function ResultSummary({
  result: { created, updated, warnings },
}: {
  result: ImportResult;
}): JSX.Element {
  return (
    <div>
      <p>{`${counted('Added', created)} ${counted('Updated', updated)}`.trim() || 'Nothing new.'}</p>
      {warnings.length > 0 && (
        <details>
          <summary class="muted">{plural(warnings.length, 'warning')}</summary>
          <CodeBlock>{warnings.join('\n')}</CodeBlock>
        </details>
      )}
    </div>
  );
}
