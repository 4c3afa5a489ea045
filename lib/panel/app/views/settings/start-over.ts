import { navigate } from '../../navigation/location.ts';

/** After a change that ended the session on purpose, where asking to resume it would mislead. */
export function startOver(): void {
  sessionStorage.clear();
  navigate('#/');
  location.reload();
}
