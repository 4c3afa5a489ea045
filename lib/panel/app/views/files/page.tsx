import type { JSX } from 'preact';
import { usePentest } from '../../data/session.ts';
import { Page } from '../../ui/layout.tsx';
import { FileBrowser } from './browser.tsx';

export default function FilesPage(): JSX.Element {
  return (
    <Page title="Files">
      <FileBrowser owner={{ pentest_id: usePentest().id }} />
    </Page>
  );
}
