// The first click of a double click can replace what is under the pointer: the next draft, a dialog,
// another page. The second would then act on something that the user has not seen.

const DOUBLE_CLICK_MS = 500;
const SAME_SPOT_PIXELS = 8;

let last: { x: number; y: number; at: number; hasActed: boolean } | undefined;
let marked: Element | null | undefined;

function isGuarding(now = performance.now()): boolean {
  return Boolean(last?.hasActed && now - last.at < DOUBLE_CLICK_MS);
}

/** Tells assistive tools and scripts which control would ignore a click. */
function markControl(): void {
  // Asked once: if the time ran out between two askings, the mark would stay.
  const guards = isGuarding();
  const control = last && guards && document.elementFromPoint(last.x, last.y);
  marked?.removeAttribute('aria-disabled');
  marked = control ? control.closest('button, a, input, select, textarea, label') : undefined;
  marked?.setAttribute('aria-disabled', 'true');
  if (guards) requestAnimationFrame(markControl);
}

/** Says that the latest click has changed something, so that a second one on the same spot is ignored. */
export function ignoreSecondClick(): void {
  if (!last || last.hasActed) return;
  last.hasActed = true;
  requestAnimationFrame(markControl);
}

function onPointer(event: MouseEvent): void {
  // Enter on a button, and a label's click on its control, arrive as clicks too.
  if (event.detail === 0) return;
  const { clientX: x, clientY: y } = event;
  if (last && isGuarding(event.timeStamp) && Math.hypot(x - last.x, y - last.y) < SAME_SPOT_PIXELS) {
    // Also on mousedown, which would move the focus out of whatever has opened.
    event.preventDefault();
    event.stopPropagation();
  } else if (event.type === 'click') last = { x, y, at: event.timeStamp, hasActed: false };
}

for (const name of ['mousedown', 'click'] as const) addEventListener(name, onPointer, { capture: true });

// Enter, held down, would press whichever button has the focus next.
addEventListener(
  'keydown',
  (event) => {
    if (event.repeat && event.key === 'Enter' && !(event.target instanceof HTMLTextAreaElement))
      event.preventDefault();
  },
  { capture: true },
);
