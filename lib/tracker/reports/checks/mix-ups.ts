import { reaching } from '../../../db/pieces.ts';
import { orgArea } from '../../engagements/pieces.ts';
import type { ReportCall } from '../content/read.ts';
import { clientKey, NameFinder } from '../text/client-names.ts';
import { HostFinder, type NamedHost } from '../text/host-names.ts';
import { Mentions, type Pause, type TextCheck } from './mentions.ts';
import { type Claim, loadClaims, type Other, otherEngagements } from './other-clients.ts';
import { type OwnHosts, reachOf } from './own-hosts.ts';
import { readPassage } from './passages.ts';
import type { PrintedText } from './printed-texts.ts';

function mayBeTheirs(named: NamedHost, own: OwnHosts): boolean {
  return own.scopeOf(named) === 'undecided' && reachOf(named.host) !== 'local';
}

function isTheirs({ host }: NamedHost, { isInScope }: Claim, own: OwnHosts): boolean {
  // A host on record here may have come with the other client's scan, imported by mistake.
  return !own.known.has(host.value) || (isInScope && reachOf(host) === 'public');
}

/** A text that is read again if it names another client, or if another engagement claims one of its hosts. */
interface Suspect {
  text: PrintedText;
  namesClient: boolean;
  hosts: NamedHost['host'][];
}

/** The names and hosts of other clients, among the engagements that the caller may see. */
export async function mixUpCheck(call: ReportCall, own: OwnHosts, pause: Pause): Promise<TextCheck> {
  const { sql, caller, pentest } = call;
  const others = await otherEngagements(sql, caller, pentest);
  const names = new NameFinder(
    others.flatMap((other): [string, Other][] => (other.client ? [[other.client, other]] : [])),
    [pentest.client ?? '', caller.org.name, ...own.domains],
  );
  const suspects: Suspect[] = [];
  const undecided = new Map<string, NamedHost['host']>();
  return {
    async read(passage, text) {
      // The lists hold this engagement's own targets, and the makers of their software.
      if (others.length === 0 || passage.role === 'inventory') return;
      const hosts: Suspect['hosts'] = [];
      for (const named of passage.hosts) {
        const host = undecided.get(named.host.value) ?? named.host;
        if (mayBeTheirs(named, own)) {
          hosts.push(host);
          undecided.set(host.value, host);
        }
        await pause();
      }
      const namesClient = names.find(passage.reading.text).length > 0;
      if (namesClient || hosts.length > 0) suspects.push({ text, namesClient, hosts });
    },

    async problems() {
      if (suspects.length === 0) return [];
      const claimOn = await loadClaims(
        reaching(sql, [orgArea(caller.org.id)]),
        others,
        [...undecided.keys()],
        own.domains,
      );
      const mentions = new Mentions('other_engagement');
      const hostFinder = new HostFinder();
      for (const { text, namesClient, hosts } of suspects) {
        await pause();
        if (!namesClient && !hosts.some(claimOn)) continue;
        const passage = await readPassage(call, text, hostFinder);
        for (const { owner, ...span } of names.find(passage.reading.text)) {
          const message = `${owner.client?.trim()} is the client of another engagement, ${owner.code}`;
          mentions.add(`client ${clientKey(owner.client ?? '')}`, message, passage, span);
          await pause();
        }
        for (const named of passage.hosts) {
          const claim = claimOn(named.host);
          const { value } = named.host;
          if (claim && mayBeTheirs(named, own) && isTheirs(named, claim, own))
            mentions.add(
              `host ${value}`,
              `${value} belongs to another engagement, ${claim.other.code}`,
              passage,
              named,
            );
          await pause();
        }
      }
      return mentions.problems();
    },
  };
}
