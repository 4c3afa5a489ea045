/** Numbered as in the OWASP API Security Top 10 of 2023. The wording is ours. */
export const apiChecks = {
  'Access control': {
    "API1:2023 Access to other callers' objects":
      'Use two test accounts, in different tenants if possible, and swap their ids in paths, queries and bodies for every method.',
    "API2:2023 Proof of the caller's identity":
      'Send missing, expired, altered and foreign tokens. Check the limits on sign-in, refresh and recovery, and that revoking takes effect.',
    'API3:2023 Fields a caller may read or write':
      'Look for replies that hold more than the caller should see, then send read-only fields such as role or balance back in an update.',
  },
  'Limits and privileged calls': {
    'API4:2023 Caps on size, rate and cost':
      'Probe page sizes, batches, uploads and calls that cost money, such as text messages. Show that a cap is missing without exhausting the service.',
    'API5:2023 Operations reserved for higher roles':
      'Call each administrative operation as an ordinary user, and try other methods on the paths that you may read.',
    'API6:2023 Automated abuse of valuable workflows':
      'Ask which flows hurt when scripted, such as buying, booking or referring, and see what stops a small scripted run.',
  },
  'Deployment and integrations': {
    'API7:2023 Addresses that the API fetches':
      'Point URL fields and webhooks at a listener that you control. Check the handling of redirects and of internal targets that the scope allows.',
    'API8:2023 Hardening of the API stack':
      'Review TLS, CORS, caching headers, unused methods, error detail and debug routes, at both the gateway and the service.',
    'API9:2023 Old versions and undocumented hosts':
      'Compare the documentation with what answers. Earlier versions and staging hosts often share real data but lack the newer protections.',
    'API10:2023 Trust in upstream services':
      'List the services that the API calls. Their replies need validation, TLS, timeouts and size limits, and callbacks need a verified signature.',
  },
};
