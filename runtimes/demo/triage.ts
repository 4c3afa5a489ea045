import { fileForm } from '../../lib/client/form.ts';
import { HttpClient } from '../../lib/client/http.ts';
import { TrackerClient } from '../../lib/client/tracker.ts';
import { laterReport } from './example/reports.ts';
import { acceptedDraft, comment, otherDrafts, proposal } from './example/triage.ts';

function finder(client: TrackerClient, pentest_id: number): (title: string) => Promise<number> {
  return async (title) => {
    const query = { q: title };
    const { items } = await client.call('GET /pentests/{pentest_id}/findings', { pentest_id, query });
    const found = items.find((finding) => finding.title === title);
    if (!found) throw new Error(`the example has no ${title}`);
    return found.id;
  };
}

export async function finishTriage(client: TrackerClient, pentest_id: number): Promise<void> {
  const idOf = finder(client, pentest_id);
  for (const { title, changes } of [acceptedDraft, ...otherDrafts])
    await client.call('PATCH /findings/{finding_id}', { finding_id: await idOf(title), body: changes });
}

/** Leaves work for the visitor: drafts, a new place of an accepted finding, a review and an agent's proposal. */
export async function leaveTriage(client: TrackerClient, url: string, pentest_id: number): Promise<void> {
  const idOf = finder(client, pentest_id);
  await client.call('PATCH /findings/{finding_id}', {
    finding_id: await idOf(acceptedDraft.title),
    body: acceptedDraft.changes,
  });
  await client.call('POST /pentests/{pentest_id}/ingest', {
    pentest_id,
    upload: fileForm(new File([laterReport.content], laterReport.name)),
  });

  const finding_id = await idOf(comment.title);
  await client.call('PATCH /findings/{finding_id}', { finding_id, body: { review: 'in_review' } });
  await client.call('POST /findings/{finding_id}/comments', { finding_id, body: { body: comment.body } });

  const { key } = await client.call('POST /api-keys', { body: { name: 'Triage agent', pentest_id } });
  const agent = new TrackerClient(new HttpClient({ url, credentials: { token: key } }));
  await agent.call('POST /pentests/{pentest_id}/findings/bulk', {
    pentest_id,
    body: { finding_ids: [await idOf(proposal.title)], ...proposal.changes },
  });
}
