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
    if (
      !form ||
      type === 'search' ||
      form.querySelector('[autocomplete=current-password], [autocomplete=one-time-code]')
    )
      return;
    if (!typed.has(target)) typed.set(target, { form, initial: value });
    editing = target;
    setTimeout(() => {
      editing = undefined;
    });
  },
  { capture: true },
);

/** Marks the drafts that hold typed text, which a reload keeps but closing the tab does not. */
const TYPED_DRAFT = 'typed:';

export function typedMarkOf(draftKey: string): string {
  return TYPED_DRAFT + draftKey;
}

/** The draft under `key` has been stored or removed. If typing caused that, another view can be opened without loss. */
export function noteDraftKept(key: string, exists: boolean): void {
  if (!exists) sessionStorage.removeItem(typedMarkOf(key));
  else if (editing) sessionStorage.setItem(typedMarkOf(key), '');
  if (editing) typed.delete(editing);
}

export function hasTypedDraft(): boolean {
  return Object.keys(sessionStorage).some((key) => key.startsWith(TYPED_DRAFT));
}

export function forgetTypedText(within: Element): void {
  for (const [control, { form }] of typed) if (within.contains(form)) typed.delete(control);
}

/** Anything else that only the screen holds, such as a new key, is marked `data-unsaved` and counts too. */
export function hasTypedText(within: Element = document.body): boolean {
  if (within.querySelector('[data-unsaved]')) return true;
  for (const [control, { form }] of typed) if (!form.isConnected) typed.delete(control);
  return [...typed].some(([{ value }, { form, initial }]) => within.contains(form) && value !== initial);
}
