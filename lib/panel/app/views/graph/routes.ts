import { Waypoints } from 'lucide-preact';
import type { Route } from '../../navigation/routes.ts';

export const graphRoutes: Route[] = [
  {
    path: '/engagements/:pentest/graph',
    load: () => import('./graph.tsx'),
    menu: { label: 'Graph', icon: Waypoints, group: 'engagement' },
  },
];
