import { Compass, Menu } from 'lucide-preact';
import type { JSX } from 'preact';
import { useContext, useEffect, useErrorBoundary, useRef, useState } from 'preact/hooks';
import { api } from '../data/client.ts';
import { ignoreSecondClick } from '../data/double-click.ts';
import { useLoad } from '../data/load.ts';
import { IdentityContext, PentestContext } from '../data/session.ts';
import { useLocation } from '../navigation/location.ts';
import { matchRoute, type RouteMatch } from '../navigation/routes.ts';
import { Button } from '../ui/button.tsx';
import { Empty, Failure, Loaded, Notice } from '../ui/feedback.tsx';
import { Page } from '../ui/layout.tsx';
import { routes } from '../views/routes.ts';
import { Sidebar } from './sidebar.tsx';

function View({ route, params }: RouteMatch): JSX.Element | null {
  const [crash] = useErrorBoundary();
  const { data, error } = useLoad(route.load, [], { once: true });
  if (!crash && !error) return data ? <data.default params={params} /> : null;
  const failure =
    crash ?? 'This page could not be loaded. The server cannot be reached, or has been upgraded.';
  return (
    <Page title="Something went wrong">
      <Failure error={failure} retry={() => location.reload()} />
    </Page>
  );
}

function NoSuchPage(): JSX.Element {
  return (
    <Page title="Not found">
      <Empty
        icon={Compass}
        title="There is no page at this address"
        action={<Button href="#/">All engagements</Button>}
      />
    </Page>
  );
}

/** The sidebar, and beside it the view that the URL names. */
export function Frame(): JSX.Element {
  const { path } = useLocation();
  const match = matchRoute(routes, path);
  const orgId = useContext(IdentityContext)?.org.id;
  const pentestId = match?.params.pentest;
  const load = useLoad(
    async () =>
      pentestId ? api.call('GET /pentests/{pentest_id}', { pentest_id: Number(pentestId) }) : null,
    [pentestId],
  );
  const pentest = load.data?.id === Number(pentestId) ? load.data : undefined;

  const [menuIsOpen, setMenuOpen] = useState(false);
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    ignoreSecondClick();
    setMenuOpen(false);
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [path, orgId]);

  const view = match ? <View key={`${pentestId ?? orgId}:${path}`} {...match} /> : <NoSuchPage />;
  return (
    <PentestContext.Provider value={pentest}>
      <div class={`frame ${menuIsOpen ? 'menu-open' : ''}`}>
        <nav class="phone-bar row" aria-label="Menu">
          <Button
            kind="quiet"
            icon={Menu}
            label={menuIsOpen ? 'Close the menu' : 'Open the menu'}
            onClick={() => setMenuOpen(!menuIsOpen)}
          />
          <strong class="clipped grow">{pentest?.name ?? 'Parapet'}</strong>
        </nav>
        <Sidebar />
        <main ref={main} tabIndex={-1}>
          {pentest?.status === 'archived' && (
            <Notice>This engagement is archived, so nothing in it can be changed.</Notice>
          )}
          {pentestId ? <Loaded load={{ ...load, data: pentest }}>{() => view}</Loaded> : view}
        </main>
      </div>
    </PentestContext.Provider>
  );
}
