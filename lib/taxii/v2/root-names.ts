import { quote, Refusal } from '../../core/refusal.ts';
import { slugify } from '../../formats/text/words.ts';
import { asUuid } from '../uuid.ts';

export interface StoredApiRoot {
  id: string;
  title: string;
  description: string | null;
  default: boolean;
  is_public: boolean;
  /** Null for a root that another program made, whose clients know it by its UUID. */
  listed_by_id: boolean | null;
  /** Every slug that it has had. No other root can take these. */
  slugs: string[] | null;
}

export interface ApiRoot extends Omit<StoredApiRoot, 'slugs'> {
  listed_by_id: boolean;
  /** Null where the title gives none, or one that is reserved or another root's. */
  slug: string | null;
  /** The slugs of its earlier titles, which still work in URLs. */
  former_slugs: string[];
}

export function slugOf(title: string): string | null {
  const slug = slugify(title);
  return !slug || slug === 'default' || asUuid(slug) ? null : slug;
}

/** OpenTAXII allows equal titles and several defaults. In the order of their ids, the first one wins. */
export function nameApiRoots(rootsById: readonly StoredApiRoot[]): ApiRoot[] {
  const defaultRoot = rootsById.find((root) => root.default);
  const holders = new Map<string | null, string>(
    rootsById.flatMap(({ id, slugs }) => slugs?.map((slug) => [slug, id] as const) ?? []),
  );
  return rootsById.map((root) => {
    const { id, title, description, is_public } = root;
    const wanted = slugOf(title);
    if (!holders.has(wanted)) holders.set(wanted, id);
    const slug = holders.get(wanted) === id ? wanted : null;
    return {
      id,
      title,
      description,
      default: root === defaultRoot,
      is_public,
      listed_by_id: root.listed_by_id ?? true,
      slug,
      former_slugs: root.slugs?.filter((each) => each !== slug) ?? [],
    };
  });
}

/** The path segment that discovery lists. */
export function listedName(root: ApiRoot): string {
  if (root.listed_by_id) return root.id;
  return root.default ? 'default' : (root.slug ?? root.id);
}

/** Finds a root by its UUID, by any slug that it has had or, for the default root, by `default`. */
export function pickApiRoot(roots: readonly ApiRoot[], name: string): ApiRoot | undefined {
  const wanted = name.toLowerCase();
  return roots.find((root) =>
    wanted === 'default'
      ? root.default
      : root.id === wanted || root.slug === wanted || root.former_slugs.includes(wanted),
  );
}

export function noSuchApiRoot(name: string): Refusal {
  return new Refusal('not_found', `There is no API root ${quote(name)}`);
}
