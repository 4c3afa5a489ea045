import { KeyRound } from 'lucide-preact';
import type { JSX } from 'preact';
import './records.css';

/** A person, and the API key that acted for them if one did. */
export function Author({ username, key_name }: { username: string; key_name: string | null }): JSX.Element {
  return (
    <span class="author">
      {username}
      {key_name && (
        <>
          {' '}
          with <KeyRound size={12} />
          <span class="unseen">the key</span> {key_name}
        </>
      )}
    </span>
  );
}
