import { useEffect, useRef } from 'preact/hooks';

/** `changed`: what is on screen may be stale. */
type PanelEvent = 'changed' | 'focused' | 'navigated' | 'session-ended' | 'factor-required';

const bus = new EventTarget();

export function announce(event: PanelEvent): void {
  bus.dispatchEvent(new Event(event));
}

export function useAnnouncement(event: PanelEvent, listener: () => void): void {
  const latest = useRef(listener);
  latest.current = listener;
  useEffect(() => {
    const call = (): void => latest.current();
    bus.addEventListener(event, call);
    return () => bus.removeEventListener(event, call);
  }, [event]);
}

// Colleagues and agents go on working while this tab is in the background.
document.addEventListener('visibilitychange', () => document.hidden || announce('changed'));
// Not `changed`, because a reload could replace what the user is clicking on to focus the window.
addEventListener('focus', () => announce('focused'));
addEventListener('online', () => announce('changed'));
