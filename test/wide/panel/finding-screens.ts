import { beforeAll } from 'vitest';
import { useServer } from '../../support/server.ts';
import { newPentest, PASSWORD, setUpOwner, signIn, uploadForm } from '../../support/tracker.ts';
import { nucleiLine } from '../../tracker/imports/vulnerability-samples.ts';
import { useBrowser } from './browser.ts';

export const record = (page, name) => page.getByRole('listitem', { name, exact: true });
export const field = (page, name) => page.getByLabel(name, { exact: true });
export const selectionBar = (page) => page.getByRole('region', { name: 'Selection' });
export const urlOf = (host) => `https://${host}.example.com/`;

/** A nuclei result, whose evidence is `response`. */
export function sighting(host, response = `Seen on ${host}`, name = 'Exposed panel', info = {}) {
  return nucleiLine({ 'template-id': name, 'matched-at': urlOf(host), response }, { name, ...info });
}

/** A server and a browser, with an owner (olive), a member (max) and a viewer (vera). */
export function useTeam() {
  const server = useServer();
  const browser = useBrowser(server);
  const team = {} as Record<'owner' | 'member' | 'viewer', Awaited<ReturnType<typeof signIn>>>;
  beforeAll(async () => {
    team.owner = await setUpOwner(server);
    const { org } = await team.owner.get('/me');
    for (const [username, role] of [
      ['max', 'member'],
      ['vera', 'viewer'],
    ]) {
      await team.owner.post(`/orgs/${org.id}/members`, { username, password: PASSWORD, role });
      team[role] = await signIn(server, username);
    }
  });

  async function engagement(fields = {}) {
    const pentest = await newPentest(team.owner, fields);
    const findings = async (query = '') =>
      (await team.owner.get(`${pentest.path}/findings?sort=title&${query}`)).items;
    return {
      ...pentest,
      findings,
      write: (finding) => team.owner.post(`${pentest.path}/findings`, finding),
      ingest: (...lines) => team.owner.post(`${pentest.path}/ingest`, uploadForm(lines.join('\n'), 'report')),
      async acceptFirst() {
        return team.owner.patch(`/findings/${(await findings())[0].id}`, { status: 'open' });
      },
      places: async (query = '') =>
        (await team.owner.get(`${pentest.path}/occurrences?sort=location&page_size=500&${query}`)).items,
      open: (view, options = {}) =>
        browser.open(`/engagements/${pentest.id}/${view}`, { as: team.owner, ...options }),
    };
  }
  return { server, browser, team, engagement };
}
