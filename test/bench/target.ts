import { Connection } from './connection.ts';

const TAXII = 'application/taxii+json;version=2.1';

export type Scheme = 'Bearer' | 'Basic';

/** Parapet, its floor or a peer, as a TAXII 2.1 client sees it. */
export interface Target {
  /** Makes an empty collection and gives the path of its objects. */
  newCollection(): Promise<string>;
  /** Lends a signed-in connection, and closes it afterwards. */
  connected<Result>(use: (connection: Connection) => Promise<Result>, scheme?: Scheme): Promise<Result>;
  /** Where a collection that cannot be emptied ended, when `newCollection` last gave it. */
  addedAfter?: string;
  /** A peer's harmless differences are reported here. Anyone else's are faults. */
  tolerate?(difference: string): void;
}

export function basic({ username, password }: { username: string; password: string }) {
  return `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
}

export function connectingTo(
  url: string,
  authorizations: Partial<Record<Scheme, string>>,
): Target['connected'] {
  return (use, scheme = 'Bearer') => {
    const Authorization = authorizations[scheme];
    const connection = new Connection(url, {
      ...(Authorization && { Authorization }),
      Accept: TAXII,
      'Content-Type': TAXII,
    });
    return use(connection).finally(() => connection.close());
  };
}
