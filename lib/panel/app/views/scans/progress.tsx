import './scans.css';
import type { JSX } from 'preact';
import { Meter } from '../../ui/status.tsx';

export const POLL_MS = 1000;

export function isUnfinished({ status }: { status: string }): boolean {
  return status === 'queued' || status === 'running';
}

export function Progress({
  share,
  label,
  children,
}: {
  share: number;
  label: string;
  children: string;
}): JSX.Element {
  return (
    <span class="scan-progress">
      <Meter share={share} label={label} />
      <span class="muted">{children}</span>
    </span>
  );
}
