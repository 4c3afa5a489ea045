import { ShieldAlert } from 'lucide-preact';
import type { Route } from '../../navigation/routes.ts';

export const findingRoutes: Route[] = [
  {
    path: '/engagements/:pentest/findings',
    load: () => import('./list.tsx'),
    menu: { label: 'Findings', icon: ShieldAlert, group: 'engagement' },
  },
  { path: '/engagements/:pentest/findings/new', load: () => import('./new.tsx') },
  { path: '/engagements/:pentest/findings/triage', load: () => import('./triage.tsx') },
  { path: '/engagements/:pentest/findings/:finding', load: () => import('./page.tsx') },
];
