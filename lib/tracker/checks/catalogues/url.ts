/** Numbered as in the OWASP Web Security Testing Guide 4.2. The wording is ours. */
export const urlChecks = {
  'Information gathering': {
    'WSTG-INFO-01 What search engines have indexed':
      'Search engines, web archives and code hosts may remember documents, errors and staging sites. Record what the client did not mean to publish.',
    'WSTG-INFO-02 Server software and version':
      'Identify the server from its headers and default error pages. Confirm a version before citing advisories, since vendors backport fixes.',
    'WSTG-INFO-03 Hints in robots.txt and similar files':
      'Read robots.txt, sitemaps and /.well-known/. Visit the paths they name and see whether any relies on staying unnoticed.',
    'WSTG-INFO-04 Other sites on the same host':
      'Look for more virtual hosts, ports and base paths. Record each application, and confirm that it is in scope before testing it.',
    'WSTG-INFO-05 Secrets in pages and scripts':
      'Read comments, bundles, source maps and redirect bodies for keys, internal names and unlinked routes.',
    'WSTG-INFO-06 Inventory of inputs':
      'Browse through a proxy and list every parameter, header, cookie and upload that the server reads. Later checks work from this list.',
    'WSTG-INFO-07 Main user journeys':
      'Walk each workflow as each role, including its error branches. Note the areas that you could not reach.',
    'WSTG-INFO-08 Framework in use':
      'Infer the framework from cookie names, markup and file layout, then review the defaults and debug routes that it ships with.',
    'WSTG-INFO-09 Off-the-shelf products and plugins':
      'Name any packaged product, theme or plugin, with its version. OWASP folds this into WSTG-INFO-08, so the same evidence can serve.',
    'WSTG-INFO-10 Proxies, tiers and back ends':
      'Sketch the CDN, firewall, balancer, identity provider and data stores behind the site. Mark which belong to third parties.',
  },
  Configuration: {
    'WSTG-CONF-01 Supporting infrastructure':
      'Check that the servers and appliances in front of the site are supported and patched, and that the origin cannot be reached around them.',
    'WSTG-CONF-02 Platform hardening':
      'Look for sample applications, directory listings, debug modes, status pages and logs that a visitor can read.',
    'WSTG-CONF-03 Files served by extension':
      'Request include, configuration and source files under several extensions and letter cases. None should come back as plain source.',
    'WSTG-CONF-04 Leftover and backup files':
      'Derive backup, editor and archive names from known files, and look for version control folders and dumps under the web root.',
    'WSTG-CONF-05 Reachable admin consoles':
      'Find the management pages of the application and its platform. Each should need strong sign-in and, ideally, a trusted network.',
    'WSTG-CONF-06 Allowed request methods':
      'Try methods beyond GET and POST, and method override headers, on a test resource. Unneeded ones should be refused.',
    'WSTG-CONF-07 HSTS policy':
      'HTTPS replies should carry Strict-Transport-Security with a long max-age, covering subdomains where possible. Plain HTTP should only redirect.',
    'WSTG-CONF-08 Legacy cross-domain policy files':
      'Read crossdomain.xml and clientaccesspolicy.xml if they exist. A wildcard matters where the site serves private data to old clients.',
    "WSTG-CONF-09 Permissions on the server's files":
      'With host access, check that the service account cannot write its own code, and that other accounts cannot read its keys and logs.',
    'WSTG-CONF-10 Names pointing at abandoned services':
      'Follow the DNS records of the names that the site uses. Report any target that a stranger could register; claim it only with written consent.',
    'WSTG-CONF-11 Storage bucket access':
      'For buckets that the client owns, check listing, reading and writing without credentials, and the lifetime of signed links.',
  },
  Identity: {
    'WSTG-IDNT-01 Roles and their rights':
      'Draw up a table of roles against actions and have the client confirm it. Flag roles that hold more than their job needs.',
    'WSTG-IDNT-02 Self-service sign-up':
      'See who can register, whether the address is verified before use, and whether the form lets you pick a role or tenant.',
    'WSTG-IDNT-03 Creating and removing accounts':
      'Check who can invite, promote and disable users. Nobody should grant more than they hold, and removal should end access at once.',
    'WSTG-IDNT-04 Telling real accounts from unknown ones':
      'Compare text, status and timing for a known and an unknown user at sign-in, sign-up and password reset.',
    'WSTG-IDNT-05 Rules for user names':
      'See whether names follow a guessable pattern, and whether case, spaces or look-alike characters let one name pass for another.',
  },
  Authentication: {
    'WSTG-ATHN-01 Sign-in only over TLS':
      'Confirm that the form, its target and every request carrying a password or token use HTTPS, with no plain fallback.',
    'WSTG-ATHN-02 Factory and initial passwords':
      "Try the vendor's documented accounts within the agreed lockout limits. First passwords should be random and need changing.",
    'WSTG-ATHN-03 Limits on password guessing':
      'With a test account, find when failures are slowed or blocked and how that ends. Include one-time codes, and see if a stranger can lock users out.',
    'WSTG-ATHN-04 Getting in without signing in':
      'Request private pages with no session, and skip steps such as the second factor. The server must decide, not a flag held by the client.',
    'WSTG-ATHN-05 Stay-signed-in tokens':
      'The long-lived token should be random, hold no password, expire, and stop working after sign-out or a password change.',
    'WSTG-ATHN-06 Private pages left in the cache':
      'Sign out and press Back, then inspect the disk cache. Sensitive replies should be sent with Cache-Control: no-store.',
    'WSTG-ATHN-07 Password rules':
      'Try short, common and breached passwords wherever one can be set. Long passphrases should be accepted and not cut short.',
    'WSTG-ATHN-08 Recovery questions':
      'Judge whether the answers can be researched or guessed, whether attempts are limited, and whether they alone unlock an account.',
    'WSTG-ATHN-09 Changing and resetting a password':
      'A reset link should be random, short-lived, usable once and tied to one account. A change should ask for the current password.',
    'WSTG-ATHN-10 Other ways to sign in':
      'Compare mobile, API, legacy and single sign-on routes with the main one. Each should enforce the same second factor and lockout.',
  },
  Authorization: {
    'WSTG-ATHZ-01 Paths that leave their folder':
      'Where input names a file or template, try relative, absolute and encoded paths. Prove the fault with a harmless file.',
    'WSTG-ATHZ-02 Access rules on every request':
      'Replay each request as a peer, a lower role and a signed-out visitor. Include other spellings of the path and URL rewriting headers.',
    'WSTG-ATHZ-03 Raising your own rights':
      'Change role, group and tenant values in requests and tokens, and see whether a test account gains anything it was not granted.',
    "WSTG-ATHZ-04 Other users' records by identifier":
      'Swap identifiers between two test accounts in reads, changes, deletions and exports. An id that is hard to guess is not an access rule.',
  },
  Sessions: {
    'WSTG-SESS-01 Design of session tokens':
      'Collect several tokens and look for structure or repetition. Signed tokens must be refused when altered, unsigned or expired.',
    'WSTG-SESS-02 Cookie flags and reach':
      'Session cookies need Secure, HttpOnly and a fitting SameSite, with the narrowest Domain. Prefer the __Host- prefix.',
    'WSTG-SESS-03 A fresh session at sign-in':
      'Compare the token before and after signing in or gaining rights. The earlier one must not become a signed-in session.',
    'WSTG-SESS-04 Tokens in URLs and logs':
      'Look for session values in query strings, Referer headers, analytics calls and replies that a shared cache may keep.',
    'WSTG-SESS-05 Changes triggered from another site':
      'Submit each change from a page on another origin, with the token missing or borrowed. Watch for GET requests that change data.',
    'WSTG-SESS-06 Sign-out ends the session':
      'Save a token, sign out and replay it. The server must refuse it, in applications that share the sign-in too.',
    'WSTG-SESS-07 Idle and absolute expiry':
      'Measure how long an unused and a busy session last. The server must enforce both limits, and they should suit the data.',
    'WSTG-SESS-08 Session state shared between flows':
      'Start one flow, such as a reset, and jump to another. A value stored by the first must not count as proof of identity in the second.',
    'WSTG-SESS-09 Theft and reuse of a session':
      'See whether a cookie can leak over plain HTTP or to a sibling subdomain, and whether users can see and end their other sessions.',
  },
  'Input validation': {
    'WSTG-INPV-01 Reflected XSS':
      'Send a unique marker through each input and find where it returns. Check that it is encoded for that place: markup, attribute, script or URL.',
    'WSTG-INPV-02 Stored XSS':
      'Save a harmless marker in each field and view it everywhere it appears, including staff screens and emails. Remove it afterwards.',
    'WSTG-INPV-03 Access rules that depend on the method':
      'Repeat a refused request with HEAD or an unusual method. OWASP folds this into WSTG-CONF-06, so the same evidence can serve.',
    'WSTG-INPV-04 Repeated parameters':
      'Send a parameter twice, and in both the query and the body. Look for a validator that reads one copy while the application uses another.',
    'WSTG-INPV-05 Input reaching database queries':
      'Compare replies to true and false conditions in values, sort keys and filters, for NoSQL and ORM layers too. Keep proofs read-only.',
    'WSTG-INPV-06 Input reaching directory filters':
      'Put wildcards and brackets in sign-in and people search fields. Wider results or LDAP errors mean that the filter is not escaped.',
    'WSTG-INPV-07 Input reaching XML parsers':
      'See whether input can add elements and whether external entities are resolved, also in SVG and office uploads. Avoid expansion bombs on live systems.',
    'WSTG-INPV-08 Server-side include directives':
      'Where the server processes includes, submit a directive that only prints the date, and see whether it is evaluated.',
    'WSTG-INPV-09 Input reaching XPath expressions':
      'In lookups backed by XML, compare replies to quotes and to true and false predicates. Input should be bound as a variable.',
    'WSTG-INPV-10 Input reaching mail commands':
      'Put line breaks in address, subject and folder fields, and look for added headers or recipients. Send only to mailboxes that you control.',
    'WSTG-INPV-11 Input evaluated as code':
      'Find values that are evaluated, deserialised or used to load a file. Confirm with simple arithmetic or a harmless include.',
    'WSTG-INPV-12 Input reaching a shell':
      'In features that run a program, check the handling of shell separators and leading dashes. An echoed marker or short delay is proof enough.',
    'WSTG-INPV-13 Input used as a format string':
      'Send format placeholders and watch for errors or unexpected values. Native code may crash, so agree on this beforehand.',
    'WSTG-INPV-14 Input that acts later':
      'Follow stored values into batch jobs, reports, exports and log viewers. Use a distinct marker for each field, to trace a late effect.',
    'WSTG-INPV-15 Header splitting and request desync':
      'Check for line breaks reaching reply headers, and for proxies that disagree on where a request ends. Desync can hit real users, so prefer staging.',
    'WSTG-INPV-16 Traffic seen at the server':
      "With the client's help, watch what reaches the server during normal use. Account for unexpected callers and background requests.",
    'WSTG-INPV-17 Trust in the Host header':
      'Alter Host and X-Forwarded-Host, then inspect redirects, reset links and routing. Use a cache key of your own so that visitors are unaffected.',
    'WSTG-INPV-18 Input rendered as a template':
      'Put an arithmetic template expression in names, messages and custom layouts. A computed result shows that input is treated as a template.',
    'WSTG-INPV-19 URLs fetched by the server':
      'Point webhooks, previews and importers at a listener that you control. Check the handling of redirects and of internal targets that the scope allows.',
  },
  'Error handling': {
    'WSTG-ERRH-01 What errors reveal':
      'Send wrong types, missing fields and malformed bodies. Replies should keep queries, paths and versions private, and a failure must not grant access.',
    'WSTG-ERRH-02 Traces and debug pages':
      'Look for exception traces in pages and API replies. OWASP folds this into WSTG-ERRH-01, so the same evidence can serve.',
  },
  Cryptography: {
    'WSTG-CRYP-01 TLS versions, ciphers and certificate':
      'Expect TLS 1.2 or later, forward secrecy, and a trusted, current certificate for the right name, on every port that the site uses.',
    'WSTG-CRYP-02 Replies that reveal bad padding':
      'Alter bytes in encrypted cookies and parameters. Every altered value should fail in the same way and take the same time.',
    'WSTG-CRYP-03 Private data sent in the clear':
      'Look for plain HTTP or WebSocket calls, mixed content, and secrets sent by email. Ask how traffic travels behind the proxy.',
    'WSTG-CRYP-04 Algorithms and keys in the application':
      'Review password hashing, random values and encryption. Flag fast hashes, ECB, reused nonces and keys written into code.',
  },
  'Business logic': {
    'WSTG-BUSL-01 Values that are valid but make no sense':
      'Try negative amounts, extreme quantities, past dates and mismatched currencies. The server must apply the rules that the form does.',
    'WSTG-BUSL-02 Requests that the interface never sends':
      'Add hidden, guessed and debug parameters, and call actions whose buttons are disabled. See which the server honours.',
    'WSTG-BUSL-03 Fields that users must not alter':
      "Change prices, owners and totals on their way to the server. They should be recomputed, and the audit trail should be beyond a user's reach.",
    'WSTG-BUSL-04 Timing and races':
      'Send the same action in parallel, and hold a quote or reservation past its expiry. Note also where response time gives away a secret.',
    'WSTG-BUSL-05 Limits on repeated use':
      'Reuse vouchers, trials, votes and refunds beyond their allowance, also from a second session. The count belongs on the server.',
    'WSTG-BUSL-06 Skipped and reordered steps':
      'Jump past payment or approval, edit an order once it is approved, and cancel midway to see whether a benefit remains.',
    'WSTG-BUSL-07 Noticing and resisting abuse':
      'Note when your testing was slowed or blocked, and ask the client which alerts fired. Report clear abuse that nobody saw.',
    'WSTG-BUSL-08 Uploads of the wrong type':
      'Upload files whose extension, media type and content disagree. The server should accept only the types that the feature needs.',
    'WSTG-BUSL-09 Uploads with harmful content':
      'Use the EICAR test file and inert samples to check scanning, archive extraction and whether an upload can run. Delete them afterwards.',
  },
  'Client side': {
    'WSTG-CLNT-01 DOM XSS':
      "Trace the URL, its fragment and other browser inputs through the page's scripts to places that write markup, such as innerHTML.",
    'WSTG-CLNT-02 Input run as script in the browser':
      'Look for input that reaches eval, string timers or javascript: links, and see whether the content security policy would stop it.',
    'WSTG-CLNT-03 Injected markup':
      'See whether input can add links, forms or images even where script is blocked. A false form on a trusted page can collect passwords.',
    'WSTG-CLNT-04 Redirects to other sites':
      'Set return and next parameters to a site that you control, also without a scheme. Only local or listed destinations should be followed.',
    'WSTG-CLNT-05 Injected styles':
      'See whether input reaches style attributes or sheets. Styles can disguise controls and leak values through the requests that they cause.',
    'WSTG-CLNT-06 Resource addresses chosen by input':
      'Find script, frame and fetch addresses that are built from input, and see whether they can be pointed at another origin.',
    'WSTG-CLNT-07 CORS policy':
      'Send foreign, look-alike and null origins. Private replies must not be readable with credentials from an origin that is not trusted.',
    'WSTG-CLNT-08 Leftover Flash content':
      'Look for SWF files, and review the parameters that they load or pass to script. Recommend removal; without any, this does not apply.',
    'WSTG-CLNT-09 Framing by other sites':
      'Load sensitive pages in a frame on another origin. The frame-ancestors directive or X-Frame-Options should prevent it.',
    'WSTG-CLNT-10 WebSocket handshake and messages':
      'Check for wss, an Origin check and authentication. Each message needs the same access rules and validation as a request.',
    'WSTG-CLNT-11 postMessage senders and listeners':
      'Listeners should compare the origin exactly and treat data as untrusted. Senders of private data should name the target origin.',
    'WSTG-CLNT-12 Data kept in the browser':
      'Inspect local storage, IndexedDB and service worker caches for tokens and personal data, both before and after sign-out.',
    'WSTG-CLNT-13 Private data in includable scripts':
      'Find JSONP and generated scripts whose content depends on the session, and see whether a page on another origin can load them.',
  },
  API: {
    'WSTG-APIT-01 GraphQL schema and resolvers':
      'Review introspection, access rules on each field and mutation, and the limits on depth, aliases and batches.',
  },
};
