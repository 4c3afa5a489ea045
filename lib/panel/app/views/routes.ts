import {
  BookOpenText,
  Bot,
  Braces,
  Briefcase,
  Building2,
  Crosshair,
  EthernetPort,
  FileText,
  Fingerprint,
  Folder,
  GitCompare,
  History,
  Import,
  Inbox,
  KeyRound,
  LayoutDashboard,
  Library,
  Lock,
  Radar,
  Server,
  ShieldAlert,
  Siren,
  SlidersHorizontal,
  Smartphone,
  TextCursorInput,
  Users,
  Waypoints,
} from 'lucide-preact';
import { passwordsAreOn, signOnOffer } from '../data/sign-on.ts';
import type { Route } from '../navigation/routes.ts';

/** In the sidebar's order. The first that matches is shown. */
export const routes: Route[] = [
  {
    path: '/',
    load: () => import('./engagements/list.tsx'),
    menu: { label: 'Engagements', icon: Briefcase, group: 'workspace' },
  },
  {
    path: '/engagements/:pentest',
    load: () => import('./engagements/overview.tsx'),
    menu: { label: 'Overview', icon: LayoutDashboard, group: 'engagement' },
  },
  {
    path: '/engagements/:pentest/scope',
    load: () => import('./scope/page.tsx'),
    menu: { label: 'Scope', icon: Crosshair, group: 'engagement' },
  },
  {
    path: '/engagements/:pentest/assets',
    load: () => import('./assets/list.tsx'),
    menu: { label: 'Assets', icon: Server, group: 'engagement' },
  },
  { path: '/engagements/:pentest/assets/:asset', load: () => import('./assets/asset.tsx') },
  {
    path: '/engagements/:pentest/ports',
    load: () => import('./assets/ports.tsx'),
    menu: { label: 'Ports', icon: EthernetPort, group: 'engagement' },
  },
  {
    path: '/engagements/:pentest/findings',
    load: () => import('./findings/list.tsx'),
    menu: { label: 'Findings', icon: ShieldAlert, group: 'engagement' },
  },
  {
    path: '/engagements/:pentest/triage',
    load: () => import('./findings/triage/page.tsx'),
    menu: {
      label: 'Triage',
      icon: Inbox,
      group: 'engagement',
      count: ({ drafts, occurrences }) => drafts + occurrences,
    },
  },
  {
    path: '/engagements/:pentest/proposals',
    load: () => import('./findings/proposals/page.tsx'),
    menu: {
      label: 'Proposals',
      icon: Bot,
      group: 'engagement',
      count: ({ proposals }) => proposals,
    },
  },
  { path: '/engagements/:pentest/findings/new', load: () => import('./findings/new.tsx') },
  {
    path: '/engagements/:pentest/findings/triage',
    under: '/engagements/:pentest/triage',
    load: () => import('./findings/triage/page.tsx'),
  },
  { path: '/engagements/:pentest/findings/:finding', load: () => import('./findings/page.tsx') },
  {
    path: '/engagements/:pentest/changes',
    load: () => import('./retests/changes.tsx'),
    menu: { label: 'Changes', icon: GitCompare, group: 'engagement' },
  },
  {
    path: '/engagements/:pentest/scans',
    load: () => import('./scans/list.tsx'),
    menu: { label: 'Scans', icon: Radar, group: 'engagement' },
  },
  { path: '/engagements/:pentest/scans/:scan', load: () => import('./scans/scan.tsx') },
  {
    path: '/engagements/:pentest/imports',
    load: () => import('./imports/list.tsx'),
    menu: { label: 'Imports', icon: Import, group: 'engagement' },
  },
  {
    path: '/engagements/:pentest/files',
    load: () => import('./files/page.tsx'),
    menu: { label: 'Files', icon: Folder, group: 'engagement' },
  },
  {
    path: '/engagements/:pentest/graph',
    load: () => import('./graph/graph.tsx'),
    menu: { label: 'Graph', icon: Waypoints, group: 'engagement' },
  },
  {
    path: '/engagements/:pentest/intel',
    load: () => import('./matches/matches.tsx'),
    menu: { label: 'Threat matches', icon: Siren, group: 'engagement' },
  },
  {
    path: '/engagements/:pentest/report',
    load: () => import('./report/page.tsx'),
    menu: { label: 'Report', icon: FileText, group: 'engagement' },
  },
  {
    path: '/engagements/:pentest/settings',
    load: () => import('./engagements/settings.tsx'),
    menu: { label: 'Details', icon: SlidersHorizontal, group: 'engagement' },
  },
  {
    path: '/library',
    load: () => import('./library/list.tsx'),
    menu: { label: 'Library', icon: Library, group: 'workspace' },
  },
  { path: '/library/:entry', load: () => import('./library/page.tsx') },
  { path: '/engagements/:pentest/findings/new/library', load: () => import('./library/choose.tsx') },
  {
    path: '/intelligence',
    load: () => import('./exchange/home.tsx'),
    menu: { label: 'Intelligence', icon: Radar, group: 'workspace' },
    isPublic: true,
  },
  {
    path: '/intelligence/:root/:collection',
    load: () => import('./exchange/collection.tsx'),
    isPublic: true,
  },
  { path: '/settings', load: () => import('./settings/members.tsx') },
  {
    path: '/settings/members',
    load: () => import('./settings/members.tsx'),
    menu: { label: 'Members', icon: Users, group: 'settings' },
  },
  {
    path: '/settings/keys',
    load: () => import('./settings/keys.tsx'),
    menu: { label: 'API keys', icon: KeyRound, group: 'settings', role: 'member' },
  },
  {
    path: '/settings/instructions',
    load: () => import('./settings/instructions.tsx'),
    menu: { label: 'Instructions', icon: BookOpenText, group: 'settings' },
  },
  {
    path: '/settings/report-template',
    load: () => import('./settings/report-template.tsx'),
    menu: { label: 'Report templates', icon: FileText, group: 'settings', role: 'admin' },
  },
  {
    path: '/settings/fields',
    load: () => import('./fields/settings.tsx'),
    menu: { label: 'Custom fields', icon: TextCursorInput, group: 'settings', role: 'admin' },
  },
  {
    path: '/settings/organization',
    load: () => import('./settings/organization.tsx'),
    menu: { label: 'Organization', icon: Building2, group: 'settings', role: 'owner' },
  },
  {
    path: '/settings/audit',
    load: () => import('./settings/audit.tsx'),
    menu: { label: 'Audit log', icon: History, group: 'settings', role: 'admin' },
  },
  {
    path: '/settings/password',
    load: () => import('./settings/password.tsx'),
    menu: { label: 'Password', icon: Lock, group: 'settings', isOffered: passwordsAreOn },
  },
  {
    path: '/settings/single-sign-on',
    load: () => import('./settings/single-sign-on.tsx'),
    menu: {
      label: 'Single sign-on',
      icon: Fingerprint,
      group: 'settings',
      isOffered: () => Boolean(signOnOffer.get()),
    },
  },
  {
    path: '/settings/second-factor',
    load: () => import('./second-factor/page.tsx'),
    menu: { label: 'Second factor', icon: Smartphone, group: 'settings' },
  },
  {
    path: '/api',
    load: () => import('./reference/operations.tsx'),
    menu: { label: 'API reference', icon: Braces, group: 'settings' },
  },
  { path: '/api/:operation', load: () => import('./reference/operation.tsx') },
];
