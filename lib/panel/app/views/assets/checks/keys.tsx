import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { labelOf } from '../../../../../formats/text/words.ts';
import type { Check, CheckStatus } from '../../../../../tracker/checks/schemas.ts';
import { focusCheck } from './row.tsx';

const STATUS_KEYS: Record<string, CheckStatus> = {
  p: 'passed',
  f: 'failed',
  n: 'not_applicable',
  i: 'in_progress',
  t: 'todo',
};
const STEPS: Record<string, number> = { j: 1, k: -1, arrowdown: 1, arrowup: -1 };

interface KeysProps {
  /** In the order of their rows. */
  checks: Check[];
  canEdit: boolean;
  onSelect(check: Check): void;
  onStatus(status: CheckStatus, current?: Check): void;
  onUndo(): void;
}

/** Listens for the keys, and lists them. The current check is the one that holds the focus. */
export function Keys({ checks, canEdit, onSelect, onStatus, onUndo }: KeysProps): JSX.Element {
  function press(event: KeyboardEvent): void {
    const target = event.target as Element;
    const isTyping = target.closest('input:not([type="checkbox"]), textarea, select, dialog, form');
    const key = event.key.toLowerCase();
    const hasModifier = event.ctrlKey || event.metaKey;
    const undoes = hasModifier ? key === 'z' && !event.shiftKey : key === 'u';
    if (isTyping || event.altKey || (hasModifier && !undoes)) return;
    const index = [...document.querySelectorAll('.assets-check')].findIndex((row) => row.contains(target));
    const current = checks[index];
    const [step, status] = [STEPS[key], STATUS_KEYS[key]];
    const next = step && checks[Math.max(0, index + step)];
    if (next) focusCheck(next);
    // A held key may move, but changes nothing more.
    else if (!canEdit || event.repeat) return;
    else if (undoes) onUndo();
    else if (key === 'x' && current) onSelect(current);
    else if (status) onStatus(status, current);
    else return;
    event.preventDefault();
  }
  useLayoutEffect(() => {
    addEventListener('keydown', press);
    return () => removeEventListener('keydown', press);
  });
  const changes = [
    ['x', 'Select'],
    ...Object.entries(STATUS_KEYS).map(([key, status]) => [key, labelOf(status)]),
    ['u', 'Undo'],
  ];
  return (
    <small class="row assets-keys">
      {[['j', 'Down'], ['k', 'Up'], ['Enter', 'Open'], ...(canEdit ? changes : [])].map(([key, effect]) => (
        <span key={key}>
          <kbd>{key}</kbd> {effect}
        </span>
      ))}
    </small>
  );
}
