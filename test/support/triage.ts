import { strFromU8, unzipSync } from 'fflate';
import { allItems, newPentest } from './tracker.ts';

interface Result {
  host?: string;
  port?: number;
  plugin?: string;
  severity?: number;
  output?: string;
}

/** A Nessus file of one scan, on this day of January 2024. */
export function scanOf(day: number, ...results: Result[]) {
  const hosts = results.map(
    ({ host = '192.0.2.1', port = 443, plugin = '100', severity = 4, output = `seen on ${host}` }) =>
      `<ReportHost name="${host}"><HostProperties><tag name="host-ip">${host}</tag>
<tag name="HOST_END">Mon Jan ${day} 10:00:00 2024</tag></HostProperties>
<ReportItem port="${port}" svc_name="www" protocol="tcp" severity="${severity}" pluginID="${plugin}" pluginName="Plugin ${plugin}">
<description>About ${plugin}</description><plugin_output>${output}</plugin_output></ReportItem></ReportHost>`,
  );
  return `<NessusClientData_v2><Report name="r">${hosts.join('\n')}</Report></NessusClientData_v2>`;
}

/** Calls on one engagement, as one caller. */
export function workIn(client, pentest) {
  const path = `/pentests/${pentest.id}`;
  const download = async (name) => {
    const { status, bytes } = await client.send('GET', `${path}/${name}`);
    if (status !== 200) throw new Error(`${name}: ${status} ${bytes}`);
    return bytes;
  };
  const unzipped = async (name) =>
    Object.values(unzipSync(await download(name))).map((part) => strFromU8(part));
  const textOf = (markup) =>
    markup
      .replace(/<style.*?<\/style>/s, '')
      .replace(/<[^>]+>/g, ' ')
      .replace(/\s+/g, ' ');
  const work = {
    ...pentest,
    path,
    ingest: (text) => client.post(`${path}/ingest`, text),
    undo: ({ import_id }, query = '') => client.delete(`${path}/imports/${import_id}${query}`),
    list: (name) => allItems(client, `${path}/${name}`),
    findings: () => work.list('findings?sort=ref'),
    waiting: () => work.list('occurrences?state=proposed'),
    read: ({ id }) => client.get(`/findings/${id}`),
    edit: ({ id }, changes) => client.patch(`/findings/${id}`, changes),
    places: ({ id }) => allItems(client, `/findings/${id}/occurrences`),
    revisions: ({ id }) => allItems(client, `/findings/${id}/revisions`),
    decide: ({ id, finding_id }, changes) =>
      client.patch(`/findings/${finding_id}/occurrences/${id}`, changes),
    retest: async () => workIn(client, await client.post(`${path}/retest`)),
    report: async () => textOf(String(await download('report.html'))),
    /** The text of the report in both forms, and of the export. */
    deliverables: async () =>
      textOf(
        [await work.report(), ...(await unzipped('report.docx')), ...(await unzipped('findings.xlsx'))].join(
          ' ',
        ),
      ),
    /** All that the API shows of it. */
    async everything() {
      const findings = [...(await work.findings()), ...(await work.list('findings?deleted=true'))];
      const lists = ['assets', 'ports', 'observations', 'occurrences', 'imports', 'proposals'].map(work.list);
      return JSON.stringify([
        findings,
        await Promise.all([...lists, ...findings.map(work.revisions)]),
        await work.deliverables(),
      ]);
    },
  };
  return work;
}

export async function newWork(client, fields = {}) {
  return workIn(client, await newPentest(client, fields));
}

/** `location state` for each place. */
export function states(places) {
  return places.map(({ location, state }) => `${location} ${state}`);
}

/** What imports leave in an engagement, without ids, refs and the times that a report does not state. */
export async function contentsOf(client, work, since: string) {
  const assets = await work.list('assets');
  const values = new Map(assets.map(({ id, value }) => [id, value]));
  const plain = (rows) =>
    rows.map((row) =>
      JSON.stringify({ ...row, asset: values.get(row.asset_id) }, (name, value) => {
        if (/^(id|ref|etag|finding_ref|pentest_code)$|_id$/.test(name)) return undefined;
        return /_(at|seen)$/.test(name) && value >= since ? 'now' : value;
      }),
    );
  const lists = { assets };
  for (const name of ['ports', 'observations', 'findings', 'occurrences'])
    lists[name] = await work.list(name);
  return {
    ...Object.fromEntries(Object.entries(lists).map(([name, rows]) => [name, plain(rows).sort()])),
    imports: (await work.list('imports')).map(({ sha256 }) => sha256).sort(),
    coverage: await client.get(`${work.path}/scan-coverage`),
  };
}
