import type { Settings } from '../../config/settings.ts';
import { Refusal } from '../../core/refusal.ts';

/** Called by whatever signs in with a password or sets one, except first-run set-up. */
export function requirePasswordSignIn({ password_sign_in }: Pick<Settings, 'password_sign_in'>): void {
  if (password_sign_in) return;
  throw new Refusal(
    'forbidden',
    'Passwords are switched off on this server. Use single sign-on in the panel, or an API key in a program',
  );
}
