import { readFile } from 'node:fs/promises';
import { fileForm } from '../../lib/client/form.ts';
import { HttpClient } from '../../lib/client/http.ts';
import { TrackerClient } from '../../lib/client/tracker.ts';
import {
  engagement,
  files,
  monthlyScan,
  otherEngagements,
  phases,
  ranges,
  scope,
} from './example/engagement.ts';
import { findings } from './example/findings.ts';
import { aliases, assets, checks, edges, endpoints, observations } from './example/inventory.ts';
import { library } from './example/library.ts';
import { reports } from './example/reports.ts';
import { finishTriage, leaveTriage } from './triage.ts';

export const OWNER = 'demo';
export const VIEWER = 'viewer';

/** Gives the id of the asset with this value, or of the finding with this title. */
type IdOf = (name: string) => number;

function lookup(ids: [name: string, id: number][]): IdOf {
  return (name) => {
    const id = ids.find(([known]) => known === name)?.[1];
    if (id === undefined) throw new Error(`the example has no ${name}`);
    return id;
  };
}

async function setUpTeam(url: string, password: string): Promise<TrackerClient> {
  const reply = await new TrackerClient(new HttpClient({ url })).send('POST /bootstrap', {
    body: { org_name: 'Example Security', username: OWNER, password },
  });
  const { org } = await reply.json();
  const [cookie = ''] = reply.headers.get('Set-Cookie')?.split(';') ?? [];
  const withSession = (request: Request): Promise<Response> => {
    request.headers.set('Cookie', cookie);
    return fetch(request);
  };
  const client = new TrackerClient(new HttpClient({ url, fetch: withSession }));
  await client.call('POST /orgs/{org_id}/members', {
    org_id: org.id,
    body: { username: VIEWER, role: 'viewer', password },
  });
  return client;
}

async function addScope(client: TrackerClient, pentest_id: number): Promise<void> {
  for (const body of ranges) await client.call('POST /pentests/{pentest_id}/ip-ranges', { pentest_id, body });
  for (const body of scope)
    await client.call('POST /pentests/{pentest_id}/assets/scope', { pentest_id, body });
}

async function addPlan(client: TrackerClient, pentest_id: number): Promise<void> {
  await addScope(client, pentest_id);
  for (const body of files) await client.call('PUT /pentests/{pentest_id}/files/write', { pentest_id, body });
  for await (const { id, name } of client.items('GET /pentests/{pentest_id}/phases', { pentest_id })) {
    const body = phases[name];
    if (body)
      await client.call('PATCH /pentests/{pentest_id}/phases/{phase_id}', { pentest_id, phase_id: id, body });
  }
}

async function addInventory(client: TrackerClient, pentest_id: number): Promise<IdOf> {
  for (const body of assets) await client.call('POST /pentests/{pentest_id}/assets', { pentest_id, body });
  const { items } = await client.call('GET /pentests/{pentest_id}/assets', {
    pentest_id,
    query: { page_size: 500 },
  });
  const assetId = lookup(items.map(({ value, id }) => [value, id]));
  for (const { asset, value } of aliases)
    await client.call('POST /assets/{asset_id}/aliases', { asset_id: assetId(asset), body: { value } });
  await client.call('POST /pentests/{pentest_id}/observations/bulk', {
    pentest_id,
    body: { items: observations },
  });
  await client.call('POST /assets/{asset_id}/api-endpoints/bulk', {
    asset_id: assetId(endpoints.asset),
    body: { items: endpoints.items },
  });
  return assetId;
}

async function addChecks(client: TrackerClient, pentest_id: number, assetId: IdOf): Promise<void> {
  for (const { asset, share, failed } of checks) {
    const asset_id = assetId(asset);
    const { items } = await client.call('GET /pentests/{pentest_id}/checks', {
      pentest_id,
      query: { asset_id, page_size: 500 },
    });
    const reached = Math.round(items.length * share);
    const outcomes = [
      ['passed', items.slice(0, reached)],
      ['in_progress', items.slice(reached, reached + 2)],
      ['failed', items.filter(({ ref }) => failed?.includes(ref))],
    ] as const;
    for (const [status, chosen] of outcomes) {
      if (chosen.length === 0) continue;
      const body = { status, check_ids: chosen.map(({ id }) => id) };
      await client.call('POST /pentests/{pentest_id}/assets/{asset_id}/checks/bulk', {
        pentest_id,
        asset_id,
        body,
      });
    }
  }
}

async function addFindings(client: TrackerClient, pentest_id: number): Promise<IdOf> {
  const ids: [string, number][] = [];
  for (const { screenshot, ...fields } of findings) {
    const { id } = await client.call('POST /pentests/{pentest_id}/findings', { pentest_id, body: fields });
    ids.push([fields.title, id]);
    if (!screenshot) continue;
    const image = await readFile(new URL(`example/screenshots/${screenshot.name}`, import.meta.url));
    const file = new File([new Uint8Array(image)], screenshot.name, { type: 'image/png' });
    const upload = fileForm(file, { caption: screenshot.caption });
    await client.call('POST /findings/{finding_id}/attachments', { finding_id: id, upload });
  }
  return lookup(ids);
}

async function importReports(client: TrackerClient, pentest_id: number): Promise<void> {
  for (const [name, content] of Object.entries(reports)) {
    const { warnings } = await client.call('POST /pentests/{pentest_id}/ingest', {
      pentest_id,
      upload: fileForm(new File([content], name)),
    });
    if (warnings.length > 0) throw new Error(`${name} was not imported whole: ${warnings[0]}`);
  }
}

/** Sets up a server on loopback that has no user yet, and fills it. Gives its owner's client. */
export async function addExampleEngagements(url: string, password: string): Promise<TrackerClient> {
  const client = await setUpTeam(url, password);
  for (const body of library) await client.call('POST /library', { body });
  for (const body of otherEngagements) await client.call('POST /pentests', { body });
  const { id: scanId } = await client.call('POST /pentests', { body: monthlyScan });
  const { id: pentest_id } = await client.call('POST /pentests', { body: engagement });
  await addPlan(client, pentest_id);
  const findingId = await addFindings(client, pentest_id);
  await importReports(client, pentest_id);
  const assetId = await addInventory(client, pentest_id);
  await addChecks(client, pentest_id, assetId);
  for (const { from, to, ...rest } of edges) {
    const start = 'finding' in from ? `finding:${findingId(from.finding)}` : `asset:${assetId(from.asset)}`;
    await client.call('POST /edges', { body: { from: start, to: `asset:${assetId(to)}`, ...rest } });
  }
  await finishTriage(client, pentest_id);
  await addScope(client, scanId);
  await importReports(client, scanId);
  await leaveTriage(client, url, scanId);
  return client;
}
