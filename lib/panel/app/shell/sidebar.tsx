import { LogIn, LogOut, Settings } from 'lucide-preact';
import type { JSX } from 'preact';
import { useContext } from 'preact/hooks';
import { labelOf } from '../../../formats/text/words.ts';
import { atLeast } from '../../../tracker/operations/roles.ts';
import { api } from '../data/client.ts';
import { askToDiscard, reportLateFailure } from '../data/interruptions.ts';
import { useLoad } from '../data/load.ts';
import { IdentityContext, PentestContext } from '../data/session.ts';
import { forgetTypedText, hasTypedDraft, hasTypedText } from '../data/typed-text.ts';
import { hrefOf, useLocation } from '../navigation/location.ts';
import { matchRoute } from '../navigation/routes.ts';
import { ActionButton, Button } from '../ui/button.tsx';
import { formatCount } from '../ui/format.ts';
import { routes } from '../views/routes.ts';
import { SearchLauncher } from '../views/search/launcher.tsx';
import { Logo } from './logo.tsx';
import { OrgSwitcher } from './org-switcher.tsx';
import { ThemeButton } from './theme.tsx';

// Polled, because agents and scans add items while nobody uses the panel.
const RECOUNT_MS = 60_000;

async function signOut(): Promise<void> {
  await api.call('DELETE /session').catch((error) => {
    if (error.status !== 401) throw error;
  });
  sessionStorage.clear();
  forgetTypedText(document.body);
  history.replaceState(null, '', '#/');
  location.reload();
}

export async function askToSignOut(): Promise<void> {
  if (!hasTypedText() && !hasTypedDraft()) return signOut();
  askToDiscard(() => signOut().catch((error) => reportLateFailure('Signing out', error)));
}

export function Sidebar(): JSX.Element {
  const identity = useContext(IdentityContext);
  const pentest = useContext(PentestContext);
  const { path, query } = useLocation();
  const pentest_id = pentest?.id;
  const counted = useLoad(
    async () =>
      pentest_id
        ? { pentest_id, ...(await api.call('GET /pentests/{pentest_id}/triage', { pentest_id })) }
        : null,
    [pentest_id, path, query.tab],
    { pollMs: () => RECOUNT_MS, onFocus: true },
  ).data;
  const waiting = counted?.pentest_id === pentest_id && counted;

  const entries = routes.flatMap(({ menu, isPublic, path: template }) => {
    const allowed = identity ? atLeast(identity.role, menu?.role ?? 'viewer') : isPublic;
    if (!menu || !allowed || menu.isOffered?.() === false || (menu.group === 'engagement' && !pentest))
      return [];
    return {
      ...menu,
      waits: (waiting && menu.count?.(waiting)) || 0,
      target: template.replace(':pentest', String(pentest?.id)),
    };
  });
  const here = matchRoute(routes, path)?.route.under?.replace(':pentest', String(pentest_id)) ?? path;
  const current = entries
    .filter(({ target }) => `${here}/`.startsWith(`${target}/`) || here === target)
    .sort((a, b) => b.target.length - a.target.length)[0];

  function group(name: string, title?: string): JSX.Element | false {
    const links = entries.filter((entry) => entry.group === name);
    return (
      links.length > 0 && (
        <div class="menu-group">
          {title && <div class="menu-title clipped">{title}</div>}
          {links.map(({ target, label, icon: Icon, waits }) => (
            <a key={target} href={hrefOf(target)} aria-current={target === current?.target && 'page'}>
              <Icon size={15} /> {label}
              {waits > 0 && (
                <span class="badge tone-accent push">
                  {formatCount(waits)}
                  <span class="unseen"> waiting</span>
                </span>
              )}
            </a>
          ))}
        </div>
      )
    );
  }

  return (
    <nav class="sidebar" aria-label="Main">
      <div class="row brand">
        <Logo />
        {identity ? <OrgSwitcher /> : <strong>Parapet</strong>}
      </div>
      {identity && <SearchLauncher views={entries} />}
      {group('workspace')}
      {group('engagement', pentest?.name)}
      {pentest ? (
        <div class="menu-group">
          <a href={hrefOf('/settings/members')}>
            <Settings size={15} /> Settings
          </a>
        </div>
      ) : (
        group('settings', 'Settings')
      )}
      <div class="row account">
        {identity ? (
          <span class="grow clipped">
            {identity.user.username} <span class="muted">· {labelOf(identity.role)}</span>
          </span>
        ) : (
          <span class="grow">
            <Button kind="quiet" icon={LogIn} href="#/">
              Tracker sign-in
            </Button>
          </span>
        )}
        <ThemeButton />
        {identity && <ActionButton kind="quiet" icon={LogOut} label="Sign out" action={askToSignOut} />}
      </div>
    </nav>
  );
}
