import * as oauth from 'oauth4webapi';
import type { Settings } from '../../config/settings.ts';
import { redirectUrlOf } from '../../config/single-sign-on.ts';
import { codeOf, messageOf } from '../../core/errors.ts';
import { quote, Refusal } from '../../core/refusal.ts';
import type { Host } from '../../platform/host.ts';
import type { Attempt } from './attempts.ts';
import { type Person, personIn } from './person.ts';
import { providerFetch, requirePrivateChannel } from './provider-fetch.ts';

type ProviderHost = Pick<Host, 'settings' | 'logger'>;

interface Provider {
  /** As identities store it, so that `https://host` and `https://host/` are one issuer. */
  issuer: string;
  client: oauth.Client;
  redirectUrl: string;
}

export function requireProvider({ oidc: { issuer, client_id }, domain }: Settings): Provider {
  if (!issuer || !client_id || !domain)
    throw new Refusal('conflict', 'This server has no single sign-on; it needs the setting oidc.issuer');
  return { issuer: new URL(issuer).href, client: { client_id }, redirectUrl: redirectUrlOf(domain) };
}

/** The library's rule of https knows no exception for loopback, so `providerFetch` applies ours. */
function callOptions({
  oidc,
}: Settings): oauth.TokenEndpointRequestOptions &
  oauth.ValidateSignatureOptions &
  oauth.DiscoveryRequestOptions {
  return { [oauth.customFetch]: providerFetch(oidc.timeout_secs), [oauth.allowInsecureRequests]: true };
}

/** Read anew for each step, as are the keys, so that neither a rotation nor an outage is remembered. */
async function discover(settings: Settings): Promise<oauth.AuthorizationServer> {
  const issuer = new URL(requireProvider(settings).issuer);
  return oauth.processDiscoveryResponse(issuer, await oauth.discoveryRequest(issuer, callOptions(settings)));
}

function clientAuth(server: oauth.AuthorizationServer, secret: string | undefined): oauth.ClientAuth {
  if (!secret) return oauth.None();
  if (server.token_endpoint_auth_methods_supported?.includes('client_secret_basic') === false)
    return oauth.ClientSecretPost(secret);
  // The library also escapes dots and hyphens, which some providers do not unescape.
  return (_server, { client_id }, _body, headers) =>
    headers.set('Authorization', `Basic ${btoa([client_id, secret].map(encodeURIComponent).join(':'))}`);
}

/** Only messages and codes are logged: the library's errors also carry tokens and whole replies. */
function failure({ logger }: ProviderHost, error: unknown): Refusal {
  if (error instanceof oauth.AuthorizationResponseError)
    return new Refusal('forbidden', `The identity provider refused the sign-in: ${quote(error.error)}`);
  const { cause, status } = error as { cause?: unknown; status?: number };
  logger.warn('single sign-on failed', {
    reason: messageOf(error),
    code: error instanceof oauth.ResponseBodyError ? error.error.slice(0, 80) : codeOf(cause) || undefined,
    status: cause instanceof Response ? cause.status : status,
  });
  return new Refusal(
    'unavailable',
    "The identity provider did not answer, or its answer could not be used. Try again; the server's log has the cause",
  );
}

/** Where the browser goes. With `askAgain`, the provider is told not to rely on a session that it has. */
export async function authorizationUrl(
  host: ProviderHost,
  { state, nonce, verifier }: Attempt,
  askAgain: boolean,
): Promise<string> {
  const { client, redirectUrl } = requireProvider(host.settings);
  try {
    const { authorization_endpoint = '' } = await discover(host.settings);
    requirePrivateChannel(authorization_endpoint);
    const url = new URL(authorization_endpoint);
    const parameters = {
      response_type: 'code',
      client_id: client.client_id,
      redirect_uri: redirectUrl,
      scope: 'openid profile email',
      state,
      nonce,
      code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
      ...(askAgain && { prompt: 'login' }),
    };
    for (const [name, value] of Object.entries(parameters)) url.searchParams.set(name, value);
    return url.href;
  } catch (error) {
    throw failure(host, error);
  }
}

/** A provider may keep names out of the ID token. They only label a person, so a sign-in goes on without. */
async function profileOf(
  { settings, logger }: ProviderHost,
  server: oauth.AuthorizationServer,
  accessToken: string,
  subject: string,
): Promise<Record<string, unknown>> {
  if (!server.userinfo_endpoint) return {};
  const { client } = requireProvider(settings);
  try {
    const reply = await oauth.userInfoRequest(server, client, accessToken, callOptions(settings));
    return await oauth.processUserInfoResponse(server, client, subject, reply);
  } catch (error) {
    logger.warn('the identity provider gave no profile', { reason: messageOf(error) });
    return {};
  }
}

/** Trades the code in the provider's `response` for an ID token, and checks that token and its signature. */
export async function identify(
  host: ProviderHost,
  { state, nonce, verifier }: Attempt,
  response: URLSearchParams,
): Promise<Person> {
  const { settings } = host;
  const { issuer, client, redirectUrl } = requireProvider(settings);
  const options = callOptions(settings);
  try {
    const server = await discover(settings);
    const granted = oauth.validateAuthResponse(server, client, response, state);
    const auth = clientAuth(server, settings.oidc.client_secret);
    const reply = await oauth.authorizationCodeGrantRequest(
      server,
      client,
      auth,
      granted,
      redirectUrl,
      verifier,
      options,
    );
    const tokens = await oauth.processAuthorizationCodeResponse(server, client, reply, {
      expectedNonce: nonce,
      requireIdToken: true,
    });
    await oauth.validateApplicationLevelSignature(server, reply, options);
    const person = personIn(issuer, oauth.getValidatedIdTokenClaims(tokens) ?? {});
    if (person.label) return person;
    const profile = await profileOf(host, server, tokens.access_token, person.subject);
    return personIn(issuer, { ...profile, sub: person.subject });
  } catch (error) {
    throw failure(host, error);
  }
}
