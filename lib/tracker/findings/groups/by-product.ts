import { addTo } from '../../../core/grouping.ts';
import { citesBug, type Group, type GroupMember, placeOf } from './candidate.ts';
import { type ProductName, productName } from './product-name.ts';

/** An upgrade of the product does not fix these. */
const NOT_ITS_CODE =
  /\b(?:default|weak|blank|empty|common) (?:\w+ )?(?:credential|password|login|account|file)|unpassworded/i;
/** Written by others, under the product's name. */
const ADD_ON = /\b(?:plug-?ins?|themes?|extensions?|add-?ons?|components?|modules?|connectors? for)\b/i;
/** Other products are named after these: PHP Live, jQuery UI. */
const PLATFORMS =
  /^(?:php|java|python|ruby|perl|node\.?js|jquery|spring|wordpress|joomla!?|drupal|jenkins|windows|linux)$/;

/** The known product name that this name equals or starts with. */
function knownKey(
  { words, outdated, versioned }: ProductName,
  title: string,
  known: Map<string, string>,
): string | undefined {
  const whole = words.join(' ');
  if (outdated || versioned) return whole;
  if (ADD_ON.test(title)) return undefined;
  // A version later in the title belongs to a product with a longer name: WordPress User Forms 1.2.
  if (PLATFORMS.test(whole) && /\d\.\d|< ?=?\d/.test(title)) return undefined;
  if (known.has(whole)) return whole;
  // The words after a known name tell which part of it is at fault: Tomcat AJP Connector.
  for (let length = words.length - 1; length > 0; length--) {
    const start = words.slice(0, length).join(' ');
    if (known.has(start) && !PLATFORMS.test(start)) return start;
  }
  return undefined;
}

/** Groups in which all share one place. The place with the most findings is grouped first. */
function groupByPlace(name: string, members: GroupMember[]): Group[] {
  const byPlace = new Map<string, GroupMember[]>();
  for (const member of members) {
    for (const location of member.locations) {
      const place = placeOf(location);
      if (byPlace.get(place)?.at(-1) !== member) addTo(byPlace, place, member);
    }
  }
  const shared: [string, GroupMember[]][] = [];
  for (const entry of byPlace) if (entry[1].length > 1) shared.push(entry);
  const taken = new Set<GroupMember>();
  const groups: Group[] = [];
  for (const [place, there] of shared.sort(([, a], [, b]) => b.length - a.length)) {
    const free = there.filter((member) => !taken.has(member));
    if (free.length < 2) continue;
    for (const member of free) taken.add(member);
    groups.push({ label: `${name} on ${place}`, members: free });
  }
  return groups;
}

/** Faults in one product at one place. Product names are learned from the titles. */
export function groupByProduct(members: GroupMember[]): Group[] {
  const named: [GroupMember, ProductName][] = [];
  const known = new Map<string, string>();
  for (const member of members) {
    const product = NOT_ITS_CODE.test(member.title) ? undefined : productName(member.title);
    if (!product || !(product.outdated || citesBug(member))) continue;
    named.push([member, product]);
    const key = product.words.join(' ');
    if ((product.outdated || product.versioned) && !known.has(key)) known.set(key, product.name);
  }
  const byProduct = new Map<string, GroupMember[]>();
  for (const [member, product] of named) {
    const key = knownKey(product, member.title, known);
    if (key) addTo(byProduct, key, member);
  }
  return [...byProduct].flatMap(([key, same]) =>
    same.length > 1 ? groupByPlace(known.get(key) ?? key, same) : [],
  );
}
