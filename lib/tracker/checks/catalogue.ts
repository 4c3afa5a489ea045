import type { AssetKind } from '../values/asset-value.ts';
import { apiChecks } from './catalogues/api-endpoint.ts';
import { domainChecks } from './catalogues/domain.ts';
import { ipChecks } from './catalogues/ip.ts';
import { mobileChecks } from './catalogues/mobile.ts';
import { urlChecks } from './catalogues/url.ts';
import type { Check } from './schemas.ts';

/** By category, each check as `'<ref> <title>': '<guidance>'`. */
type Catalogue = Record<string, Record<string, string>>;

const catalogues: Record<AssetKind, Catalogue> = {
  domain: domainChecks,
  ip: ipChecks,
  url: urlChecks,
  api: apiChecks,
  mobile: mobileChecks,
};

/** The checks for a kind of asset, in working order. */
export function catalogueFor(kind: AssetKind): Pick<Check, 'ref' | 'category' | 'title' | 'guidance'>[] {
  return Object.entries(catalogues[kind]).flatMap(([category, checks]) =>
    Object.entries(checks).map(([heading, guidance]) => {
      const space = heading.indexOf(' ');
      return { ref: heading.slice(0, space), category, title: heading.slice(space + 1), guidance };
    }),
  );
}
