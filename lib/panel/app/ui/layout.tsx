import type { ComponentChildren, JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { hrefOf, useLocation } from '../navigation/location.ts';
import { formatCount } from './format.ts';

interface PageProps {
  title: string;
  /** The list that this page belongs to. */
  parent?: { label: string; href: string };
  badges?: ComponentChildren;
  actions?: ComponentChildren;
  /** For forms and prose, which are hard to read at full width. */
  narrow?: boolean;
  children?: ComponentChildren;
}

export function Page({ title, parent, badges, actions, narrow, children }: PageProps): JSX.Element {
  useEffect(() => {
    document.title = `${title} · Parapet`;
  }, [title]);
  return (
    <>
      <header class="page-head">
        <div class="row page-title">
          {parent && (
            <a class="parent" href={parent.href}>
              {parent.label}
            </a>
          )}
          <h1>{title}</h1>
          {badges}
        </div>
        {actions && <div class="row">{actions}</div>}
      </header>
      <div class={`page-body stack ${narrow ? 'narrow' : ''}`}>{children}</div>
    </>
  );
}

interface CardProps {
  title: string;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function Card({ title, actions, children }: CardProps): JSX.Element {
  return (
    <section class="card stack">
      <div class="row">
        <h2 class="grow">{title}</h2>
        {actions}
      </div>
      {children}
    </section>
  );
}

export interface Tab {
  name: string;
  label: string;
  count?: number;
  render(): ComponentChildren;
}

/** The open one is the URL's `tab`. */
export function Tabs({ tabs }: { tabs: Tab[] }): JSX.Element {
  const { path, query } = useLocation();
  const open = tabs.find(({ name }) => name === query.tab) ?? tabs[0];
  return (
    <>
      <nav class="tabs" aria-label="Sections">
        {tabs.map(({ name, label, count }) => (
          <a key={name} href={hrefOf(path, { tab: name })} aria-current={name === open?.name && 'page'}>
            {label} {count !== undefined && <span class="muted">{formatCount(count)}</span>}
          </a>
        ))}
      </nav>
      <div key={open?.name} class="stack">
        {open?.render()}
      </div>
    </>
  );
}

/** Names and values. One without a value is left out. */
export function Facts({ facts }: { facts: [name: string, value: ComponentChildren][] }): JSX.Element {
  return (
    <dl class="facts">
      {facts
        .filter(([, value]) => value || value === 0)
        .map(([name, value], at) => (
          <div key={`${at} ${name}`}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function CodeBlock({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <pre class="code" tabIndex={0}>
      {children}
    </pre>
  );
}
