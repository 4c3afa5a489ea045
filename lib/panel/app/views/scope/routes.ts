import { Crosshair } from 'lucide-preact';
import type { Route } from '../../navigation/routes.ts';

export const scopeRoutes: Route[] = [
  {
    path: '/engagements/:pentest/scope',
    load: () => import('./page.tsx'),
    menu: { label: 'Scope', icon: Crosshair, group: 'engagement' },
  },
];
