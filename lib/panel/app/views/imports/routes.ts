import { Import } from 'lucide-preact';
import type { Route } from '../../navigation/routes.ts';

export const importRoutes: Route[] = [
  {
    path: '/engagements/:pentest/imports',
    load: () => import('./list.tsx'),
    menu: { label: 'Imports', icon: Import, group: 'engagement' },
  },
];
