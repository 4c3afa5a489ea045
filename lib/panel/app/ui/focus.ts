// Whatever opens takes the focus. Otherwise the next keys would act as the page's shortcuts.

/** As a `ref`: the element takes the focus when it appears. */
export function takeFocus(element: HTMLElement | null): void {
  element?.focus();
}

const OPENING_MS = 150;
let pressedAt = -Infinity;

addEventListener(
  'click',
  ({ target }) => {
    if (target instanceof Element && target.closest('button')) pressedAt = performance.now();
  },
  { capture: true },
);

/** Focuses the first text field of a form that a button has just opened, and not of one that came with the page. */
export function focusIfJustOpened(form: HTMLFormElement | null): void {
  if (performance.now() - pressedAt > OPENING_MS || form?.contains(document.activeElement)) return;
  form
    ?.querySelector<HTMLElement>('textarea, input:not([type=checkbox], [type=radio], [type=file])')
    ?.focus();
}
