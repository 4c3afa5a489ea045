import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { labelOf } from '../../../../../formats/text/words.ts';
import type { Check, CheckStatus } from '../../../../../tracker/checks/schemas.ts';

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
}

/** Listens for the keys, and lists them. The current check is the one that holds the focus. */
export function Keys({ checks, canEdit, onSelect, onStatus }: KeysProps): JSX.Element {
  function press(event: KeyboardEvent): void {
    const target = event.target as Element;
    const isTyping = target.closest('input:not([type="checkbox"]), textarea, select, dialog, form');
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    const rows = [...document.querySelectorAll('.assets-check')];
    const index = rows.findIndex((row) => row.contains(target));
    const current = checks[index];
    const key = event.key.toLowerCase();
    const [step, status] = [STEPS[key], STATUS_KEYS[key]];
    if (step) rows[Math.max(0, index + step)]?.querySelector<HTMLElement>('.assets-check-title')?.focus();
    else if (canEdit && key === 'x' && current) onSelect(current);
    else if (canEdit && status) onStatus(status, current);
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
