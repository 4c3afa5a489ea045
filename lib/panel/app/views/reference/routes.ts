import { Braces } from 'lucide-preact';
import type { Route } from '../../navigation/routes.ts';

export const referenceRoutes: Route[] = [
  {
    path: '/api',
    load: () => import('./operations.tsx'),
    menu: { label: 'API reference', icon: Braces, group: 'settings' },
  },
  { path: '/api/:operation', load: () => import('./operation.tsx') },
];
