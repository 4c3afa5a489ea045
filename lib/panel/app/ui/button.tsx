import { Check, Copy, type LucideIcon, X } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { useAction } from '../data/action.ts';
import { describeFailure } from './feedback.tsx';

export interface ButtonLook {
  kind?: 'primary' | 'danger' | 'quiet';
  icon?: LucideIcon;
  /** The name of a button that shows only its icon. */
  label?: string;
  children?: ComponentChildren;
  disabled?: boolean;
}

interface ButtonProps extends ButtonLook {
  onClick?(): void;
  /** Makes it a link. */
  href?: string;
  submits?: boolean;
  busy?: boolean;
}

export function Button({
  kind,
  icon: Icon,
  label,
  children,
  href,
  submits,
  busy,
  ...rest
}: ButtonProps): JSX.Element {
  const common = {
    class: `button ${kind ?? ''} ${children ? '' : 'icon-only'}`,
    'aria-label': label,
    title: label,
    children: [Icon && <Icon key="icon" size={15} />, children],
  };
  if (href) return <a href={href} {...common} />;
  // A busy button is not disabled, which would drop the keyboard's focus.
  return <button type={submits ? 'submit' : 'button'} aria-busy={busy} {...common} {...rest} />;
}

/** Runs `action` on click, and shows any error next to the button. */
export function ActionButton({ action, ...look }: ButtonLook & { action(): unknown }): JSX.Element {
  const { run, busy, error, dismiss } = useAction();
  return (
    <span class="action">
      <Button {...look} busy={busy} onClick={() => busy || run(action)} />
      {Boolean(error) && (
        <span class="notice tone-bad" role="alert">
          {describeFailure(error)}
          <Button kind="quiet" icon={X} label="Dismiss" onClick={dismiss} />
        </span>
      )}
    </span>
  );
}

export function CopyButton({ text, children = 'Copy' }: { text: string; children?: string }): JSX.Element {
  const [copied, setCopied] = useState(false);
  async function copy(): Promise<void> {
    if (!navigator.clipboard)
      throw new Error('The browser allows copying only over HTTPS. Select the text instead.');
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  }
  return (
    <ActionButton icon={copied ? Check : Copy} action={copy}>
      {copied ? 'Copied' : children}
    </ActionButton>
  );
}
