// Notices text that was typed into any form and is held nowhere else, so that leaving it can ask first.

type TextControl = HTMLInputElement | HTMLTextAreaElement;

const typed = new Map<TextControl, { form: HTMLFormElement; initial: string }>();
let editing: TextControl | undefined;

addEventListener(
  'beforeinput',
  ({ target }) => {
    if (!(target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement)) return;
    const { form, type, value } = target;
    // A search or a sign-in is not work.
    if (!form || type === 'search' || form.querySelector('[autocomplete=current-password]')) return;
    if (!typed.has(target)) typed.set(target, { form, initial: value });
    editing = target;
    setTimeout(() => {
      editing = undefined;
    });
  },
  { capture: true },
);

/** The field that is being typed into has just been stored as a draft, so leaving loses nothing. */
export function noteDraftKept(): void {
  if (editing) typed.delete(editing);
}

export function forgetTypedText(within: Element): void {
  for (const [control, { form }] of typed) if (within.contains(form)) typed.delete(control);
}

export function hasTypedText(within: Element = document.body): boolean {
  for (const [control, { form }] of typed) if (!form.isConnected) typed.delete(control);
  return [...typed].some(([{ value }, { form, initial }]) => within.contains(form) && value !== initial);
}
