import { Bot, Inbox, ShieldAlert } from 'lucide-preact';
import type { Route } from '../../navigation/routes.ts';

export const findingRoutes: Route[] = [
  {
    path: '/engagements/:pentest/findings',
    load: () => import('./list.tsx'),
    menu: { label: 'Findings', icon: ShieldAlert, group: 'engagement' },
  },
  {
    path: '/engagements/:pentest/triage',
    load: () => import('./triage/page.tsx'),
    menu: {
      label: 'Triage',
      icon: Inbox,
      group: 'engagement',
      count: ({ drafts, occurrences }) => drafts + occurrences,
    },
  },
  {
    path: '/engagements/:pentest/proposals',
    load: () => import('./proposals/page.tsx'),
    menu: {
      label: 'Proposals',
      icon: Bot,
      group: 'engagement',
      count: ({ proposals }) => proposals,
    },
  },
  { path: '/engagements/:pentest/findings/new', load: () => import('./new.tsx') },
  { path: '/engagements/:pentest/findings/triage', load: () => import('./triage/page.tsx') },
  { path: '/engagements/:pentest/findings/:finding', load: () => import('./page.tsx') },
];
