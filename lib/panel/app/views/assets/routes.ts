import { EthernetPort, Server } from 'lucide-preact';
import type { Route } from '../../navigation/routes.ts';

export const assetRoutes: Route[] = [
  {
    path: '/engagements/:pentest/assets',
    load: () => import('./list.tsx'),
    menu: { label: 'Assets', icon: Server, group: 'engagement' },
  },
  { path: '/engagements/:pentest/assets/:asset', load: () => import('./asset.tsx') },
  {
    path: '/engagements/:pentest/ports',
    load: () => import('./ports.tsx'),
    menu: { label: 'Ports', icon: EthernetPort, group: 'engagement' },
  },
];
