/** Each is PEM text. */
export interface Certificates {
  /** Trusted beside the usual authorities. */
  ca_certificate?: string;
  client_certificate?: string;
  client_key?: string;
}

export interface Get {
  url: URL;
  headers: Record<string, string>;
  certificates: Certificates;
  /** Ends the request, and the reading of its body. */
  signal: AbortSignal;
  /** Is asked about each address that the name resolves to, before connecting. A reason fails the request. */
  whyRefused(address: string): string | undefined;
}

/** The web's `fetch` can neither present a certificate nor tell where it connects, so a host may do better. */
export interface Fetcher {
  /** One GET, which follows no redirect. A gzipped body may be left packed. */
  get(request: Get): Promise<Response>;
}

/** It cannot see what a name resolves to, so only an address written in the URL is ever refused. */
export const portableFetcher: Fetcher = {
  async get({ url, headers, certificates, signal }) {
    if (Object.values(certificates).some(Boolean))
      throw new Error('this host cannot use a client certificate or a private CA');
    return fetch(url, { headers, signal, redirect: 'manual' });
  },
};
