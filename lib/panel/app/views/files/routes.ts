import { Folder } from 'lucide-preact';
import type { Route } from '../../navigation/routes.ts';

export const fileRoutes: Route[] = [
  {
    path: '/engagements/:pentest/files',
    load: () => import('./page.tsx'),
    menu: { label: 'Files', icon: Folder, group: 'engagement' },
  },
];
