import type { JSX } from 'preact';
import { usePentest } from '../../data/session.ts';
import { engagementHref } from '../../navigation/links.ts';
import { useLocation } from '../../navigation/location.ts';
import { Page } from '../../ui/layout.tsx';
import { WriteUpList } from './write-up-list.tsx';

export default function ChooseWriteUp(): JSX.Element {
  const { id } = usePentest();
  const { asset, check, title } = useLocation().query;
  return (
    <Page
      title="From library"
      parent={{ label: 'New finding', href: engagementHref(id, 'findings/new', { asset, check, title }) }}
    >
      <WriteUpList hrefFor={(entry) => engagementHref(id, 'findings/new', { asset, check, title, entry })} />
    </Page>
  );
}
