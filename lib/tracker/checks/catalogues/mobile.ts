/** Numbered as in the OWASP Mobile Application Security Verification Standard 2.1. The wording is ours. */
export const mobileChecks = {
  Storage: {
    'MASVS-STORAGE-1 Secrets saved on the device':
      'Use the app, then inspect its databases, preferences and files. Tokens and personal data belong in private storage under a platform-held key.',
    'MASVS-STORAGE-2 Data that escapes by accident':
      'Enter distinctive values and search for them in logs, backups, crash reports, caches and shared folders.',
  },
  Cryptography: {
    'MASVS-CRYPTO-1 Choice of algorithms and modes':
      'Review each use of cryptography for home-made schemes, ECB, fixed nonces, outdated hashes and predictable random values.',
    'MASVS-CRYPTO-2 Where keys come from and live':
      'Search the package for embedded keys. Keys should be made on the device, stay in the Keystore or Keychain, and serve one purpose.',
  },
  Authentication: {
    'MASVS-AUTH-1 Signing in to the back end':
      'Follow sign-in, refresh and sign-out. OAuth should use the system browser with PKCE, and the server must make every access decision.',
    'MASVS-AUTH-2 Biometric and PIN unlock':
      'Unlocking should release a key rather than return a yes or no. See what happens after a new fingerprint or face is enrolled.',
    'MASVS-AUTH-3 Confirming high-risk actions':
      'Payments and changes to credentials should ask for fresh proof, which the server ties to that one action.',
  },
  Network: {
    'MASVS-NETWORK-1 TLS on every connection':
      'Watch all traffic, including that of SDKs. Plain connections, untrusted certificates and wrong host names should be refused.',
    'MASVS-NETWORK-2 Pinned certificates or keys':
      "Trust your proxy's authority on a test device and see whether the app's own endpoints still refuse it. Ask how pins are rotated.",
  },
  Platform: {
    'MASVS-PLATFORM-1 Entry points open to other apps':
      'List exported components, deep links and extensions. Call each from a test app, signed out and with unexpected data.',
    'MASVS-PLATFORM-2 Embedded web content':
      'Check which pages a WebView can load, and what script bridges and file access they receive.',
    'MASVS-PLATFORM-3 Secrets shown on screen':
      'Look at the app switcher, notifications, the clipboard and keyboard suggestions. Sensitive screens should also resist overlays.',
  },
  Code: {
    'MASVS-CODE-1 Oldest supported system':
      'Read the minimum and target OS versions, and note the protections and security updates that the oldest one lacks.',
    'MASVS-CODE-2 Retiring unsafe releases':
      'Run an old build. The client should be able to require an upgrade, and the back end should turn that build away.',
    'MASVS-CODE-3 Bundled libraries with advisories':
      'List SDKs and native libraries with their versions. For each known fault, judge whether the app reaches the affected code.',
    'MASVS-CODE-4 Validation of outside data':
      'Follow links, QR codes, files and server replies into queries, paths, deserialisers and code loading.',
  },
  Resilience: {
    'MASVS-RESILIENCE-1 Running on a compromised device':
      'Start the app on a rooted, jailbroken or emulated test device. If it uses attestation, the server should verify the result.',
    'MASVS-RESILIENCE-2 Running after modification':
      'Change a resource in a test copy and sign it again. See whether the app or its back end notices.',
    'MASVS-RESILIENCE-3 What decompiling reveals':
      'Decompile the release build, and judge how readily symbols, strings and debug code give away the logic that the client wants to protect.',
    'MASVS-RESILIENCE-4 Debuggers and hooks':
      'Confirm that the release is not debuggable, then attach instrumentation on a test device and record how the app responds.',
  },
  Privacy: {
    'MASVS-PRIVACY-1 Only the permissions it needs':
      'Match each permission and collected field to a feature. SDKs should collect nothing before the user agrees.',
    'MASVS-PRIVACY-2 Identifiers and tracking':
      'Look for device identifiers and fingerprints in traffic, and for values that link a person across apps or reinstalls.',
    'MASVS-PRIVACY-3 Disclosures that match behaviour':
      "Compare the data and recipients that you observed with the privacy policy and the store's listing.",
    'MASVS-PRIVACY-4 Withdrawing consent and deleting data':
      'Opt out, export and delete with a test account. Confirm that collection stops and that the data is gone.',
  },
};
