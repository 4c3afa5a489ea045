import { ChevronRight, Download } from 'lucide-preact';
import type { JSX } from 'preact';
import type { CollectionAddress } from '../../../../client/taxii2.ts';
import { readList } from '../../../../taxii/lookup/list.ts';
import { useLoad } from '../../data/load.ts';
import { saveFile } from '../../data/transfer.ts';
import { hrefOf, setQuery, useLocation } from '../../navigation/location.ts';
import { Button, CopyButton } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Empty, Loaded, Notice } from '../../ui/feedback.tsx';
import { SelectField } from '../../ui/fields.tsx';
import { FilterControl } from '../../ui/filters.tsx';
import { plural } from '../../ui/format.ts';
import { CodeBlock } from '../../ui/layout.tsx';
import { Time } from '../../ui/status.tsx';
import { Table } from '../../ui/table.tsx';
import { Marking, TLP_CHOICES } from './marking.tsx';
import { MatchFilters, matchesIn } from './match-filters.tsx';
import { indentJson, loadObjects } from './stored-objects.ts';
import { FirstValues, ValueTable } from './values.tsx';

const PAGE_SIZE = 50;
const MAX_VERSIONS = 100;
const MAX_CHARACTERS = 200_000;

function ObjectDialog({ address, id }: { address: CollectionAddress; id: string }): JSX.Element {
  const { version, page } = useLocation().query;
  const load = useLoad(async () => {
    const ofObject = { 'match[id]': id, limit: MAX_VERSIONS };
    const [latest, all] = await Promise.all([
      loadObjects(address, ofObject),
      loadObjects(address, { ...ofObject, 'match[version]': 'all' }),
    ]);
    return {
      versions: [
        ...latest.objects,
        ...all.objects.filter(({ json }) => json !== latest.objects[0]?.json).reverse(),
      ],
      isCut: Boolean(all.next),
    };
  }, [id]);
  return (
    <Dialog
      title={load.data?.versions[0]?.label ?? id}
      wide
      onClose={() => setQuery({ object: undefined, version: undefined, page })}
    >
      <Loaded load={load}>
        {({ versions, isCut }) => {
          const shown = versions.find((each) => each.version === version) ?? versions[0];
          if (!shown) return <Empty title="The collection has no such object" />;
          return (
            <>
              {versions.length > 1 && (
                <SelectField
                  label="Version"
                  hint={isCut && `The latest, and the first ${MAX_VERSIONS} to arrive.`}
                  choices={versions.map(({ version: each = '' }) => [each, each] as const)}
                  chosen={shown.version}
                  onChoose={(chosen) => setQuery({ version: chosen, page })}
                />
              )}
              <div class="row">
                <Marking level={shown.level} />
              </div>
              <ValueTable values={shown.values} />
              {shown.json.length > MAX_CHARACTERS ? (
                <Notice>This object is too large to show. Download it.</Notice>
              ) : (
                <CodeBlock>{indentJson(shown.json)}</CodeBlock>
              )}
              <div class="row form-actions">
                <CopyButton text={shown.json}>Copy JSON</CopyButton>
                <Button icon={Download} onClick={() => saveFile(`${id}.json`, shown.json)}>
                  Download
                </Button>
              </div>
            </>
          );
        }}
      </Loaded>
    </Dialog>
  );
}

function NothingMatches(): JSX.Element {
  const { path, query } = useLocation();
  const [value] = readList(query.pattern ?? query.value ?? query.name ?? query.id ?? '').values;
  const action = (
    <>
      {value && <Button href={hrefOf(path, { q: value })}>Search for it in any spelling</Button>}
      <Button href={hrefOf(path)}>Show everything</Button>
    </>
  );
  return (
    <Empty title="Nothing matches" action={action}>
      {query.q
        ? "The search takes a whole address, block, domain name, URL, e-mail address or hash. For an object's name, add a filter."
        : 'Values match in full, such as indicator or attack-pattern. In a property, letter case counts.'}
    </Empty>
  );
}

export function Objects({ address }: { address: CollectionAddress }): JSX.Element {
  const { path, query } = useLocation();
  // The TAXII cursor is kept in the `page` parameter, so that a change of filter clears it.
  const { q, type, id, spec, tlp, page } = query;
  const sought = readList(q ?? '').values;
  const isNoValue = Boolean(q?.trim()) && sought.length === 0;
  const listOf = (text?: string): string | undefined =>
    text
      ?.toLowerCase()
      .match(/[^\s,]+/g)
      ?.join(',');
  const matches = matchesIn(query);
  const asked = {
    ...matches,
    'match[observable]': sought.join(',') || undefined,
    'match[type]': listOf(type),
    'match[id]': listOf(id),
    'match[spec_version]': spec,
    'match[tlp]': tlp,
    next: page,
    limit: PAGE_SIZE,
  };
  const load = useLoad(() => loadObjects(address, asked), [asked]);
  return (
    <>
      <div class="row toolbar">
        <FilterControl name="q" label="Address, domain, URL or hash" />
        <FilterControl name="type" label="Type" />
        <FilterControl name="id" label="Object id" />
        <FilterControl
          name="spec"
          label="Version"
          choices={[
            ['2.1', 'STIX 2.1'],
            ['2.0', 'STIX 2.0'],
          ]}
        />
        <FilterControl name="tlp" label="TLP" choices={TLP_CHOICES} />
      </div>
      <MatchFilters />
      <Loaded load={load}>
        {({ objects, next }) =>
          objects.length === 0 || isNoValue ? (
            q || type || id || spec || tlp || page || Object.keys(matches).length > 0 ? (
              <NothingMatches />
            ) : (
              <Empty title="No objects yet">
                Objects appear here once they are uploaded, or posted by a TAXII client.
              </Empty>
            )
          ) : (
            <>
              <Table
                label="Objects"
                items={objects}
                keyOf={(each) => `${each.id} ${each.version}`}
                columns={[
                  {
                    title: 'Name',
                    kind: 'main',
                    cell: (each) => (
                      <>
                        <a class="row-link" href={hrefOf(path, { ...query, object: each.id })}>
                          {each.label}
                        </a>
                        <FirstValues values={each.values} />
                      </>
                    ),
                  },
                  { title: 'Type', cell: (each) => <code>{each.type}</code> },
                  { title: 'TLP', cell: ({ level }) => <Marking level={level} /> },
                  {
                    title: 'Modified',
                    kind: 'minor',
                    cell: ({ version }) => version && <Time at={version} />,
                  },
                ]}
              />
              <div class="row pager">
                <span class="muted grow">
                  {plural(objects.length, 'object')} on this page, in order of arrival
                </span>
                {page && <Button href={hrefOf(path, { ...query, page: undefined })}>First page</Button>}
                {next && (
                  <Button icon={ChevronRight} href={hrefOf(path, { ...query, page: next })}>
                    Next page
                  </Button>
                )}
              </div>
            </>
          )
        }
      </Loaded>
      {query.object && <ObjectDialog key={query.object} address={address} id={query.object} />}
    </>
  );
}
