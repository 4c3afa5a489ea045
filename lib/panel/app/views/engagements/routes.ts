import { Briefcase } from 'lucide-preact';
import type { Route } from '../../navigation/routes.ts';

export const engagementRoutes: Route[] = [
  {
    path: '/',
    load: () => import('./list.tsx'),
    menu: { label: 'Engagements', icon: Briefcase, group: 'workspace' },
  },
];
