import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Replacement } from '../../../../tracker/library/schemas.ts';
import { type Mark, marksIn } from './replacements.ts';
import './replaced-text.css';

const CONTEXT = 50;

function shortened(text: string): string {
  return text.length > 3 * CONTEXT ? `${text.slice(0, CONTEXT)} … ${text.slice(-CONTEXT)}` : text;
}

interface Props {
  label: string;
  field: string;
  /** As it stands in the form. */
  text: string;
  preview: string;
  /** Those of every field. */
  replacements: Replacement[];
  kept: string[];
  onToggle(replacement: Replacement, text: string): void;
}

/** A field's text with each replacement highlighted, as a button that undoes it or makes it again. */
export function ReplacedText({
  label,
  field,
  text,
  preview,
  replacements,
  kept,
  onToggle,
}: Props): JSX.Element | null {
  const marks = useMemo(
    () =>
      marksIn(
        text,
        preview,
        replacements.filter((each) => each.field === field),
        new Set(kept),
      ),
    [text, preview, replacements, field, kept],
  );
  if (marks.length === 0) return null;
  function button({ replacement, isKept, start, end }: Mark): JSX.Element {
    const { original, placeholder } = replacement;
    const action = isKept ? `Replace ${original} with ${placeholder}` : `Undo ${original} ${placeholder}`;
    const toggled = (): string => text.slice(0, start) + (isKept ? placeholder : original) + text.slice(end);
    return (
      <button
        type="button"
        class={isKept ? 'tone-bad' : 'tone-warn'}
        title={isKept ? 'Replace again' : 'Undo'}
        aria-label={action}
        onClick={() => onToggle(replacement, toggled())}
      >
        {!isKept && <del>{original}</del>} <mark>{isKept ? original : placeholder}</mark>
      </button>
    );
  }
  return (
    <section class="replaced-text" aria-label={`Replaced in ${label}`}>
      <small>{label}</small>
      <p>
        {marks.flatMap((mark, at) => [
          shortened(text.slice(marks[at - 1]?.end ?? 0, mark.start)),
          button(mark),
        ])}
        {shortened(text.slice(marks.at(-1)?.end))}
      </p>
    </section>
  );
}
