import type { LucideIcon } from 'lucide-preact';
import type { ComponentType } from 'preact';
import type { ReplyOf } from '../../../client/tracker.ts';
import type { Role } from '../../../tracker/operations/roles.ts';

type Waiting = ReplyOf<'GET /pentests/{pentest_id}/summary'>['triage'];

export interface ViewProps {
  /** What the `:names` of the route's path matched. */
  params: Record<string, string>;
}

export interface Route {
  /** Under `/engagements/:pentest`, the engagement is loaded first, for `usePentest`. */
  path: string;
  load(): Promise<{ default: ComponentType<ViewProps> }>;
  /** Its place in the sidebar. */
  menu?: {
    label: string;
    icon: LucideIcon;
    group: 'engagement' | 'workspace' | 'settings';
    role?: Role;
    /** Whether this server has the feature. The default is yes. */
    isOffered?(): boolean;
    /** The number on its badge: how many items wait for a person. */
    count?(waiting: Waiting): number;
  };
  /** The path of the sidebar entry that it belongs to, if its own path does not begin with that. */
  under?: string;
  /** It needs no tracker account. */
  isPublic?: true;
}

export interface RouteMatch extends ViewProps {
  route: Route;
}

export function matchRoute(routes: Route[], path: string): RouteMatch | undefined {
  for (const route of routes) {
    const match = new RegExp(`^${route.path.replace(/:(\w+)/g, '(?<$1>[\\w-]+)')}$`).exec(path);
    if (match) return { route, params: { ...match.groups } };
  }
  return undefined;
}
