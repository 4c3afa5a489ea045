import { BookOpenText, Building2, FileText, History, KeyRound, Lock, Users } from 'lucide-preact';
import type { Route } from '../../navigation/routes.ts';

const group = 'settings';

export const settingsRoutes: Route[] = [
  { path: '/settings', load: () => import('./members.tsx') },
  {
    path: '/settings/members',
    load: () => import('./members.tsx'),
    menu: { label: 'Members', icon: Users, group },
  },
  {
    path: '/settings/keys',
    load: () => import('./keys.tsx'),
    menu: { label: 'API keys', icon: KeyRound, group, role: 'member' },
  },
  {
    path: '/settings/instructions',
    load: () => import('./instructions.tsx'),
    menu: { label: 'Instructions', icon: BookOpenText, group },
  },
  {
    path: '/settings/report-template',
    load: () => import('./report-template.tsx'),
    menu: { label: 'Report template', icon: FileText, group, role: 'admin' },
  },
  {
    path: '/settings/organization',
    load: () => import('./organization.tsx'),
    menu: { label: 'Organization', icon: Building2, group, role: 'owner' },
  },
  {
    path: '/settings/audit',
    load: () => import('./audit.tsx'),
    menu: { label: 'Audit log', icon: History, group, role: 'admin' },
  },
  {
    path: '/settings/password',
    load: () => import('./password.tsx'),
    menu: { label: 'Password', icon: Lock, group },
  },
];
