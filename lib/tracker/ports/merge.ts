import type { Port } from './schemas.ts';
import { namesNothing, overTls, TLS_PREFIX, withoutTls } from './service-names.ts';

/** What is known of one port, from one report or from all of them so far. */
export interface PortFacts extends Omit<Port, 'id'> {
  address: string | null;
  /** When a probe last named the service. Null while the name is only a guess from the number. */
  identified_at: string | null;
}

type ServiceFacts = Pick<PortFacts, 'service' | 'product' | 'version' | 'extra_info' | 'identified_at'>;

// These say that the scan could not tell, so they never replace an answer.
const vagueStates = new Set<Port['state']>(['open|filtered', 'closed|filtered', 'unfiltered', 'unknown']);

function mergeService(stored: ServiceFacts, incoming: ServiceFacts): ServiceFacts {
  const incomingLeads = (incoming.identified_at ?? '') >= (stored.identified_at ?? '');
  let [lead, other] = incomingLeads ? [incoming, stored] : [stored, incoming];
  if (
    namesNothing(lead.service) &&
    !namesNothing(other.service) &&
    (other.identified_at || !lead.identified_at)
  ) {
    [lead, other] = [other, lead];
  }
  // The other report fills gaps only if it can be describing the same software.
  const agree = (field: 'service' | 'product' | 'version'): boolean =>
    lead[field] === null || other[field] === null || withoutTls(lead[field]) === withoutTls(other[field]);
  const filler = agree('service') && agree('product') && agree('version') ? other : lead;
  const service = lead.service ?? filler.service;
  // A service name guessed from the port number does not override an observed TLS handshake.
  const keepsTls = !lead.identified_at && other.service?.startsWith(TLS_PREFIX);
  return {
    service: keepsTls ? overTls(service ?? undefined) : service,
    product: lead.product ?? filler.product,
    version: lead.version ?? filler.version,
    extra_info: lead.extra_info ?? filler.extra_info,
    identified_at: lead.identified_at,
  };
}

/** Merges reports of a port in order, so that a less detailed or older one erases nothing. */
export function mergePort([first, ...later]: [PortFacts, ...PortFacts[]]): PortFacts {
  if (later.length === 0) return first;
  const scripts = new Map(Object.entries(first.scripts));
  let stored = first;
  for (const incoming of later) {
    const [newer, older] = incoming.last_seen >= stored.last_seen ? [incoming, stored] : [stored, incoming];
    for (const [name, output] of Object.entries(incoming.scripts))
      if (newer === incoming || !scripts.has(name)) scripts.set(name, output);
    stored = {
      ...stored,
      ...mergeService(stored, incoming),
      state: vagueStates.has(newer.state) && !vagueStates.has(older.state) ? older.state : newer.state,
      first_seen: (incoming.first_seen < stored.first_seen ? incoming : stored).first_seen,
      last_seen: newer.last_seen,
    };
  }
  return { ...stored, scripts: Object.fromEntries(scripts) };
}
