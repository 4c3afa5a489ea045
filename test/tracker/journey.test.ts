import { expect, test } from 'vitest';
import { nmapHost, nmapPort, nmapReport } from '../support/nmap.ts';
import { useServer } from '../support/server.ts';
import { keyClient, PASSWORD, setUpOwner, signIn } from '../support/tracker.ts';
import { newWork, scanOf, workIn } from '../support/triage.ts';

const server = useServer();

test('from import through triage, a second import, review, retest and undo to the report and the export', async () => {
  const owner = await setUpOwner(server);
  await owner.post(`/orgs/${(await owner.get('/me')).org.id}/members`, {
    username: 'carl',
    password: PASSWORD,
  });
  const colleague = await signIn(server, 'carl');
  const approve = async (work) => {
    const finding_ids = (await work.list('findings?status=open,fixed')).map(({ id }) => id);
    await colleague.post(`${work.path}/findings/bulk`, { finding_ids, review: 'approved' });
  };
  const work = await newWork(owner, { code: 'ACME', review_required: true });
  await owner.post(`${work.path}/ip-ranges`, { cidr: '192.0.2.0/24', scope: 'in_scope' });

  // An agent triages the first scan, and a person accepts what it proposes.
  await work.ingest(
    scanOf(
      1,
      { output: 'weak cipher' },
      { plugin: '101', port: 8443 },
      { plugin: '200', severity: 1, output: 'noise' },
    ),
  );
  const [tls, duplicate, noise] = await work.findings();
  const agent = await keyClient(server, owner, { pentest_id: work.id });
  await agent.post(`/findings/${tls.id}/merge`, { from: [duplicate.id] });
  await workIn(agent, work).edit(tls, { status: 'open', title: 'Weak TLS' });
  await workIn(agent, work).edit(noise, { status: 'false_positive' });
  expect(await work.list('findings?status=draft')).toHaveLength(3);
  await owner.post(`${work.path}/proposals/bulk`, {
    proposal_ids: (await work.list('proposals')).map(({ id }) => id),
    decision: 'accept',
  });
  expect(await work.waiting()).toEqual([]);

  // A second scan and another client's file. Someone confirms every new place without looking.
  await work.ingest(scanOf(2, { plugin: '101', host: '192.0.2.2' }, { plugin: '200', severity: 1 }));
  const wrong = await work.ingest(scanOf(3, { host: '198.51.100.9', output: 'Banner: their-session' }));
  const waiting = await work.waiting();
  expect(waiting.map(({ finding_ref, location }) => `${finding_ref} ${location}`)).toEqual([
    'ACME-001 192.0.2.2:443/tcp',
    'ACME-001 198.51.100.9:443/tcp',
  ]);
  await owner.post(`${work.path}/occurrences/bulk`, {
    occurrence_ids: waiting.map(({ id }) => id),
    state: 'confirmed',
  });

  expect(await work.deliverables()).not.toContain('Weak TLS');
  await approve(work);
  expect(await work.report()).toMatch(/Weak TLS.*198\.51\.100\.9.*weak cipher/);

  // The retest: one port has closed, one place was fixed by hand and is found again.
  const retest = await work.retest();
  const [copy] = await retest.findings();
  await retest.ingest(nmapReport(nmapHost({ time: 1710000000, ports: [nmapPort(8443, 'closed')] })));
  await retest.decide((await retest.waiting())[0], { state: 'fixed' });
  const [first, , third] = await retest.places(copy);
  await retest.decide(first, { retest_result: 'fixed' });
  await retest.decide(third, { retest_result: 'fixed', note: 'Ciphers removed' });
  await retest.ingest(scanOf(20, { output: 'weak cipher' }));
  await retest.decide((await retest.waiting())[0], { state: 'confirmed' });

  // The wrong file is noticed at last. What the client reads has changed, so it is reviewed again.
  expect((await work.undo(wrong)).kept).toMatchObject([{ id: tls.id }, { id: copy.id }]);
  for (const each of [work, retest]) {
    expect(await each.report()).not.toContain('Weak TLS');
    await approve(each);
    expect(await each.everything()).not.toMatch(/their-session|198\.51\.100\.9/);
    expect(await each.deliverables()).not.toMatch(/noise|Plugin 200/);
  }
  expect(await retest.read(copy)).toMatchObject({ status: 'open', retest_result: 'partly_fixed' });
  expect(await retest.report()).toContain(
    '192.0.2.1:443/tcp Not fixed 192.0.2.1:8443/tcp Fixed A scan on 9 March 2024 found port 8443/tcp of 192.0.2.1 closed. 192.0.2.2:443/tcp Fixed Ciphers removed',
  );
  expect(await retest.deliverables()).toContain(
    '192.0.2.1:443/tcp 192.0.2.1:8443/tcp (fixed) 192.0.2.2:443/tcp (fixed)',
  );
});
