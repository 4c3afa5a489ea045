import { navigate } from '../../navigation/location.ts';

/** Reloads at the sign-in page, after a change that ended the session on purpose. */
export function startOver(): void {
  sessionStorage.clear();
  navigate('#/');
  location.reload();
}
