import { Radar } from 'lucide-preact';
import type { Route } from '../../navigation/routes.ts';

export const scanRoutes: Route[] = [
  {
    path: '/engagements/:pentest/scans',
    load: () => import('./list.tsx'),
    menu: { label: 'Scans', icon: Radar, group: 'engagement' },
  },
  { path: '/engagements/:pentest/scans/:scan', load: () => import('./scan.tsx') },
];
