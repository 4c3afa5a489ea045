import { GitCompare } from 'lucide-preact';
import type { Route } from '../../navigation/routes.ts';

export const retestRoutes: Route[] = [
  {
    path: '/engagements/:pentest/changes',
    load: () => import('./changes.tsx'),
    menu: { label: 'Changes', icon: GitCompare, group: 'engagement' },
  },
];
