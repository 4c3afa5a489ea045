import type { JSX } from 'preact';
import { usePentest } from '../../data/session.ts';
import { engagementHref } from '../../navigation/links.ts';
import { usePlace } from '../../navigation/location.ts';
import { Page } from '../../ui/layout.tsx';
import { Entries } from './entries.tsx';

export default function ChooseWriteUp(): JSX.Element {
  const { id } = usePentest();
  const { asset, check, title } = usePlace().query;
  return (
    <Page
      title="From library"
      parent={{ label: 'New finding', href: engagementHref(id, 'findings/new', { asset, check, title }) }}
    >
      <Entries hrefFor={(entry) => engagementHref(id, 'findings/new', { asset, check, entry })} />
    </Page>
  );
}
