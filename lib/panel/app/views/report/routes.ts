import { FileText } from 'lucide-preact';
import type { Route } from '../../navigation/routes.ts';

export const reportRoute: Route = {
  path: '/engagements/:pentest/report',
  load: () => import('./page.tsx'),
  menu: { label: 'Report', icon: FileText, group: 'engagement' },
};
