import { Library } from 'lucide-preact';
import type { Route } from '../../navigation/routes.ts';

export const libraryRoutes: Route[] = [
  {
    path: '/library',
    load: () => import('./list.tsx'),
    menu: { label: 'Library', icon: Library, group: 'workspace' },
  },
  { path: '/library/:entry', load: () => import('./page.tsx') },
  { path: '/engagements/:pentest/findings/new/library', load: () => import('./choose.tsx') },
];
