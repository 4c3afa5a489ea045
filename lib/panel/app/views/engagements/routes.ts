import { Briefcase, LayoutDashboard, SlidersHorizontal } from 'lucide-preact';
import type { Route } from '../../navigation/routes.ts';

export const engagementRoutes: Route[] = [
  {
    path: '/',
    load: () => import('./list.tsx'),
    menu: { label: 'Engagements', icon: Briefcase, group: 'workspace' },
  },
  {
    path: '/engagements/:pentest',
    load: () => import('./overview.tsx'),
    menu: { label: 'Overview', icon: LayoutDashboard, group: 'engagement' },
  },
];

export const engagementSettingsRoute: Route = {
  path: '/engagements/:pentest/settings',
  load: () => import('./settings.tsx'),
  menu: { label: 'Details', icon: SlidersHorizontal, group: 'engagement' },
};
