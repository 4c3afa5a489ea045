import { Check, Copy, type LucideIcon, X } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { useAction } from '../data/action.ts';
import { askToDiscard } from '../data/interruptions.ts';
import { describeFailure } from './failure-text.ts';

export interface ButtonLook {
  kind?: 'primary' | 'danger' | 'quiet';
  icon?: LucideIcon;
  /** The name of a button that shows only its icon. */
  label?: string;
  children?: ComponentChildren;
  disabled?: boolean;
  autofocus?: boolean;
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
  const { run, busy, error, dismiss } = useAction(
    look.label ?? (typeof look.children === 'string' ? look.children : undefined),
  );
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

/** Asks first, if there is anything to lose. */
export function DiscardButton({ unsaved, onDiscard }: { unsaved: boolean; onDiscard(): void }): JSX.Element {
  return <Button onClick={() => (unsaved ? askToDiscard(onDiscard) : onDiscard())}>Discard changes</Button>;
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
