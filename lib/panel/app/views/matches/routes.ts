import { Siren } from 'lucide-preact';
import type { Route } from '../../navigation/routes.ts';

export const matchRoutes: Route[] = [
  {
    path: '/engagements/:pentest/intel',
    load: () => import('./matches.tsx'),
    menu: { label: 'Threat matches', icon: Siren, group: 'engagement' },
  },
];
