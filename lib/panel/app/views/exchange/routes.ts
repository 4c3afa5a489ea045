import { Radar } from 'lucide-preact';
import type { Route } from '../../navigation/routes.ts';

const COLLECTION = '/intelligence/:root/:collection';

export const exchangeRoutes: Route[] = [
  {
    path: '/intelligence',
    load: () => import('./home.tsx'),
    menu: { label: 'Intelligence', icon: Radar, group: 'workspace' },
    isPublic: true,
  },
  { path: COLLECTION, load: () => import('./collection.tsx'), isPublic: true },
];
