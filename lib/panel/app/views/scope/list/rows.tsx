import type { ComponentChildren, JSX } from 'preact';
import { labelOf } from '../../../../../formats/text/words.ts';
import { Button } from '../../../ui/button.tsx';
import { formatCount } from '../../../ui/format.ts';
import { SIDES, type Side, type Value } from './choices.ts';

const SHOWN_RANGES = 4;

interface GroupProps {
  /** Ends each button's name, such as "column 2". */
  name: string;
  onChoose(side: Side): void;
  children: ComponentChildren;
}

export function GroupChoice({ name, onChoose, children }: GroupProps): JSX.Element {
  return (
    <div class="scope-choice">
      <span class="grow">{children}</span>
      <span class="scope-sides">
        {SIDES.map(([side, word]) => (
          <Button key={side} label={`${word}: ${name}`} onClick={() => onChoose(side)}>
            {word}
          </Button>
        ))}
      </span>
    </div>
  );
}

interface ValueProps {
  /** Its index in the list. */
  at: number;
  value: Value;
  /** As it was pasted. */
  original: string;
  onChoose(side: Side): void;
  /** Moves the focus to the next value, after a choice by keyboard. */
  onNext(): void;
  onCorrect(text: string): void;
}

export function ValueChoice({ at, value, original, onChoose, onNext, onCorrect }: ValueProps): JSX.Element {
  const { text, values, kind, label, problem, warning, correction } = value;
  const sides = SIDES.filter(([side]) => !problem || side === 'left');
  const more = values.length > SHOWN_RANGES ? ` and ${formatCount(values.length - SHOWN_RANGES)} more` : '';
  const meaning = values.join() === text ? '' : `: ${values.slice(0, SHOWN_RANGES).join(', ')}${more}`;
  function onKeyDown(event: KeyboardEvent): void {
    const [side] = sides.find(([, word]) => word.charAt(0) === event.key.toUpperCase()) ?? [];
    if (!side || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    onChoose(side);
    onNext();
  }
  return (
    <div class="scope-choice" data-value={at}>
      <div class="grow">
        {problem || correction !== undefined ? (
          <input
            class="mono"
            aria-label={`Correct ${original}`}
            aria-invalid={Boolean(problem)}
            spellcheck={false}
            value={text}
            onInput={(event) => onCorrect(event.currentTarget.value)}
          />
        ) : (
          <strong class="mono">{text}</strong>
        )}{' '}
        {!problem && kind && (
          <small>
            {labelOf(kind)}
            {meaning}
            {label && ` · Label: ${label}`}
          </small>
        )}
        {problem && <div class="scope-problem">{problem}</div>}
        {warning && <div class="scope-warning">{warning}</div>}
      </div>
      <div class="scope-sides" role="radiogroup" aria-label={original} onKeyDown={onKeyDown}>
        {SIDES.map(([side, word]) => (
          <label key={side} class={`scope-${side}`}>
            <input
              type="radio"
              name={`value-${at}`}
              checked={value.side === side}
              disabled={Boolean(problem) && side !== 'left'}
              onChange={() => onChoose(side)}
            />
            {word}
          </label>
        ))}
      </div>
    </div>
  );
}
