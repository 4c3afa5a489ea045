import { api } from '../../lib/client/served-operations.ts';
import { ADMIN_SQL, basic, clientOf } from '../taxii/client.ts';
import { nucleiLine } from '../tracker/imports/vulnerability-samples.ts';
import { nmapHost, nmapPort, nmapReport } from './nmap.ts';
import { standInTool } from './stand-in.ts';
import { keyClient, newPentest, PASSWORD, uploadForm } from './tracker.ts';

/** Every operation, straight from the definitions, so that a new one is tried without anyone listing it. */
export const operations = Object.values(api)
  .flat()
  .map((operation) => ({
    ...operation,
    method: operation.route.split(' ')[0],
    template: operation.route.split(' ')[1],
  }));

/** The server options that `fillEngagement` needs. No real tool can run under them. */
export function withStandIns(path = standInTool().path) {
  return {
    accountsSql: ADMIN_SQL,
    settings: {
      scan: { nmap: path, masscan: path, naabu: path, subfinder: path },
      pdf: { soffice: standInTool({ output: '%PDF-1.7' }).path },
    },
  };
}

async function linkedCollection(owner, title) {
  const admin = clientOf(owner.server, basic('admin', 'admin-pass'));
  const create = async (path) => (await admin.send('POST', `/management/${path}`, { title })).body.id;
  const collection = await create(`api-roots/${await create('api-roots')}/collections`);
  return (await owner.post('/org/intel-links', { collection, username: 'admin', password: 'admin-pass' })).id;
}

async function issueAsItIs(owner, path, mark) {
  const digests = (await owner.get(`${path}/report/checks`)).items.map(({ digest }) => digest);
  await owner.post(`${path}/report/waivers`, { digests, reason: mark });
  const report = await owner.post(`${path}/reports`, { version: mark, pdf: false });
  return { report_id: report.id, waiver_id: (await owner.get(`${path}/report/checks`)).items[0].waiver.id };
}

/**
 * An engagement with one of everything, each bearing `mark`, and the organization's own things bearing `orgMark`.
 * Gives the ids by their name in paths.
 */
export async function fillEngagement(owner, mark, orgMark = mark) {
  const pentest = await newPentest(owner, { name: mark });
  const { path } = pentest;
  const { org } = await owner.get('/me');
  const first = async (list) => (await owner.get(list)).items[0].id;
  const created = async (list, body) => (await owner.post(list, body)).id;

  const service = `<service name="${mark}" method="probed"/>`;
  await owner.post(`${path}/ingest`, nmapReport(nmapHost({ ports: [nmapPort(80, 'open', service)] })));
  const asset_id = await created(`${path}/assets`, { kind: 'domain', value: 'example.com', notes: mark });
  const finding_id = await created(`${path}/findings`, { title: mark, affected_asset: 'example.com' });
  const finding = `/findings/${finding_id}`;
  const occurrence_id = await first(`${finding}/occurrences`);
  await owner.patch(`${finding}/occurrences/${occurrence_id}`, { note: mark });
  const result = { 'matched-at': `http://192.0.2.1/${mark}`, ip: '192.0.2.1', 'extracted-results': [mark] };
  await owner.post(`${path}/ingest`, nucleiLine(result, { name: mark }));
  const agent = await keyClient(owner.server, owner, { name: mark, pentest_id: pentest.id });
  const proposal = await agent.post(`${finding}/attachments`, uploadForm(`${mark}, proposed`, `${mark}.log`));
  for (const holder of [path, `/assets/${asset_id}`])
    await owner.post(`${holder}/files/upload`, uploadForm(mark, 'sample'));
  const member = await owner.post(`/orgs/${org.id}/members`, { username: orgMark, password: PASSWORD });
  await owner.post(`${path}/assets/scope`, { value: '192.0.2.1', scope: 'in_scope' });
  const { id: scan_id, tasks } = await owner.post(`${path}/scans`, { tool: 'nmap', targets: ['192.0.2.1'] });
  const starter = await owner.send('GET', '/org/report-template/starter');
  return {
    scan_id,
    import_id: await first(`${path}/imports?sort=id`),
    nmap_id: await first(`${path}/nmap?sort=id`),
    task_id: tasks[0].id,
    org_id: org.id,
    user_id: member.user_id ?? member.id,
    key_id: await created('/api-keys', { name: orgMark }),
    invitation_id: await created(`/orgs/${org.id}/invitations`, { note: orgMark }),
    link_id: await linkedCollection(owner, `Feed ${pentest.id}`),
    field_id: await created('/org/fields', { applies_to: 'finding', label: `Field ${pentest.id}` }),
    template_id: await created(
      '/org/report-templates',
      uploadForm(starter.bytes, `${orgMark} ${pentest.id}.docx`),
    ),
    pentest_id: pentest.id,
    phase_id: await created(`${path}/phases`, { name: mark }),
    check_id: await first(`${path}/checks?asset_id=${asset_id}`),
    asset_id,
    alias_id: await created(`/assets/${asset_id}/aliases`, { value: `${mark}.example.net` }),
    observation_id: await created(`${path}/observations`, {
      asset_id,
      kind: 'url',
      value: `https://example.com/${mark}`,
    }),
    range_id: await created(`${path}/ip-ranges`, { cidr: '192.0.2.0/24', label: mark }),
    endpoint_id: await created(`/assets/${asset_id}/api-endpoints`, { method: 'GET', path: `/${mark}` }),
    finding_id,
    // A scanner's draft, to merge into the other finding.
    draft_id: await first(`${path}/findings?source=nuclei`),
    occurrence_id,
    revision_id: await first(`${finding}/revisions`),
    comment_id: await created(`${finding}/comments`, { body: mark }),
    proposal_id: proposal.id,
    entry_id: await created(`${finding}/library`, { title: orgMark }),
    attachment_id: await created(`${finding}/attachments`, uploadForm(mark, `${mark}.txt`)),
    edge_id: await created('/edges', { from: `asset:${asset_id}`, to: `finding:${finding_id}`, kind: mark }),
    ...(await issueAsItIs(owner, path, mark)),
  };
}

export function pathOf({ template }, ids) {
  return template.replace(/\{(\w+)\}/g, (_, name) => {
    if (!ids[name]) throw new Error(`fillEngagement makes nothing for {${name}}`);
    return ids[name];
  });
}

/** The id that a field such as `parent_asset_id` or `check_ids` should hold. */
export function idFor(field, ids) {
  return Object.entries(ids).find(([name]) => field.replace(/s$/, '').endsWith(name))?.[1];
}

const SAMPLE_TEXTS = {
  value: 'example.com',
  values: 'example.com',
  targets: '192.0.2.1',
  cidr: '198.51.100.0/24',
  vector: 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H',
  q: 'e',
  password: PASSWORD,
  new_password: PASSWORD,
};

/** A plausible value for a JSON schema, with only what it requires. */
export function sampleOf(schema, field, ids) {
  if (schema.anyOf) return sampleOf(schema.anyOf[0], field, ids);
  if (schema.enum) return schema.enum[0];
  if (schema.type === 'array') return [sampleOf(schema.items, field, ids)];
  if (schema.type === 'object') {
    return Object.fromEntries(
      (schema.required ?? []).map((name) => [name, sampleOf(schema.properties[name], name, ids)]),
    );
  }
  const nodes = {
    node: `asset:${ids.asset_id}`,
    // A merge takes ids, and an edge a node.
    from: schema.type === 'integer' ? ids.draft_id : `finding:${ids.finding_id}`,
    to: `asset:${ids.asset_id}`,
  };
  return (
    idFor(field, ids) ??
    nodes[field] ??
    SAMPLE_TEXTS[field] ??
    { integer: 1, boolean: true }[schema.type] ??
    'sample'
  );
}

/** The schemas of an operation's query and JSON body, as the OpenAPI document has them. */
export function inputsOf(document, { method, template }) {
  const { parameters, requestBody } = document.paths[template][method.toLowerCase()];
  const inQuery = parameters.filter((parameter) => parameter.in === 'query');
  const properties = Object.fromEntries(inQuery.map(({ name, schema }) => [name, schema]));
  // These calls take an asset by value or by id, so neither is marked as required.
  const required = inQuery
    .filter(({ name, required }) => required || (name === 'value' && properties.asset_id))
    .map(({ name }) => name);
  return {
    query: { type: 'object', properties, required },
    body: requestBody?.content['application/json']?.schema,
  };
}

/** Calls an operation on these ids, with a plausible query and body. */
export function sendSample(client, document, operation, ids, changes = {}) {
  const { query, body } = inputsOf(document, operation);
  const parameters = { ...sampleOf(query, '', ids), ...changes.query };
  if (parameters.asset_id) delete parameters.value;
  const json = body && { ...sampleOf(body, '', ids), ...changes.body };
  return client.send(
    operation.method,
    `${pathOf(operation, ids)}?${new URLSearchParams(parameters)}`,
    json ?? (operation.upload && uploadForm('x', 'x')),
  );
}

/** Each way to name one of `theirs` in an input, leaving the rest of it alone. */
export function* foreignReferences(schema, own, theirs) {
  for (const [field, property] of Object.entries(schema?.properties ?? {})) {
    const isNode = ['node', 'from', 'to'].includes(field) && !schema.properties.days;
    if (isNode || idFor(field, theirs)) yield { [field]: sampleOf(property, field, theirs) };
    else if (/_ids?$/.test(field)) throw new Error(`No resource is known for ${field}`);
    for (const item of foreignReferences(property.items, own, theirs)) {
      yield { [field]: [{ ...sampleOf(property.items, field, own), ...item }] };
    }
  }
}
