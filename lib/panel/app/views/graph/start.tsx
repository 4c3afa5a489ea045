import { Waypoints } from 'lucide-preact';
import type { JSX } from 'preact';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { usePentest } from '../../data/session.ts';
import { engagementHref } from '../../navigation/links.ts';
import { Empty, Loaded } from '../../ui/feedback.tsx';
import { Card } from '../../ui/layout.tsx';

export function Start(): JSX.Element {
  const pentest_id = usePentest().id;
  const load = useLoad(async () => {
    const input = { pentest_id, query: { page_size: 8 } };
    const [findings, assets, ranges] = await Promise.all([
      api.call('GET /pentests/{pentest_id}/findings', input),
      api.call('GET /pentests/{pentest_id}/assets', input),
      api.call('GET /pentests/{pentest_id}/ip-ranges', input),
    ]);
    return Object.entries({
      Findings: findings.items.map(({ id, title }) => ({ node: `finding:${id}`, label: title })),
      Assets: assets.items.map(({ id, value }) => ({ node: `asset:${id}`, label: value })),
      Ranges: ranges.items.map(({ id, cidr }) => ({ node: `ip_range:${id}`, label: cidr })),
    }).filter(([, starts]) => starts.length > 0);
  }, []);
  return (
    <Loaded load={load}>
      {(groups) => (
        <>
          <Empty icon={Waypoints} title={groups.length > 0 ? 'Choose where to start' : 'Nothing to draw yet'}>
            The graph shows how assets, ports, ranges and findings hang together.{' '}
            {groups.length > 0
              ? 'Find a node, or take one of these.'
              : 'Declare the scope or import a report first.'}
          </Empty>
          <div class="columns graph-starts">
            {groups.map(([title, starts]) => (
              <Card key={title} title={title}>
                <ul class="rows">
                  {starts.map(({ node, label }) => (
                    <li key={node} class="row">
                      <a class="clipped" href={engagementHref(pentest_id, 'graph', { node, depth: 2 })}>
                        {label}
                      </a>
                    </li>
                  ))}
                </ul>
              </Card>
            ))}
          </div>
        </>
      )}
    </Loaded>
  );
}
