import type { JSX } from 'preact';

export function Logo(): JSX.Element {
  return (
    <svg class="logo" viewBox="0 0 24 24" aria-hidden="true">
      <path d="M3 4h4.4v3.5h2.4V4h4.4v3.5h2.4V4H21v9c0 4-4 7-9 9-5-2-9-5-9-9z" />
    </svg>
  );
}
