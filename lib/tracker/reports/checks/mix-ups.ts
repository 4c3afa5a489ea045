import { createYielder } from '../../../core/time-slices.ts';
import type { ReportCall } from '../content/read.ts';
import { clientKey, NameFinder } from '../text/client-names.ts';
import type { NamedHost } from '../text/host-names.ts';
import { Mentions } from './mentions.ts';
import { type Claim, loadClaims, type Other, otherEngagements } from './other-clients.ts';
import { type OwnHosts, reachOf } from './own-hosts.ts';
import type { Passage } from './passages.ts';
import type { Problem } from './problem.ts';

function isTheirs(named: NamedHost, { isInScope }: Claim, own: OwnHosts): boolean {
  const reach = reachOf(named.host);
  if (reach === 'local' || own.scopeOf(named) !== 'undecided') return false;
  // A host on record here may have come with the other client's scan, imported by mistake.
  return !own.known.has(named.host.value) || (isInScope && reach === 'public');
}

/** The names and hosts of other clients, among the engagements that the caller may see. */
export async function mixUpProblems(
  { sql, caller, pentest }: ReportCall,
  passages: Passage[],
  own: OwnHosts,
): Promise<Problem[]> {
  const others = await otherEngagements(sql, caller, pentest);
  if (others.length === 0) return [];
  const hosts = new Set(passages.flatMap((passage) => passage.hosts.map(({ host }) => host.value)));
  const claimOn = await loadClaims(sql, others, [...hosts], own.domains);
  const names = new NameFinder(
    others.flatMap((other): [string, Other][] => (other.client ? [[other.client, other]] : [])),
    [pentest.client ?? '', caller.org.name, ...own.domains],
  );

  const pause = createYielder();
  const mentions = new Mentions('other_engagement');
  for (const passage of passages) {
    // The lists hold this engagement's own targets, and the makers of their software.
    if (passage.role === 'inventory') continue;
    for (const { owner, ...span } of names.find(passage.reading.text)) {
      const message = `${owner.client?.trim()} is the client of another engagement, ${owner.code}`;
      mentions.add(`client ${clientKey(owner.client ?? '')}`, message, passage, span);
    }
    for (const named of passage.hosts) {
      const claim = claimOn(named.host);
      const { value } = named.host;
      if (claim && isTheirs(named, claim, own))
        mentions.add(
          `host ${value}`,
          `${value} belongs to another engagement, ${claim.other.code}`,
          passage,
          named,
        );
      await pause();
    }
    await pause();
  }
  return mentions.problems();
}
