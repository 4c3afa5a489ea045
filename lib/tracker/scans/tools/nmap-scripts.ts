/**
 * The scripts that may run with `-sV`. Each asks the port that was found open what it is, and nothing else.
 * nmap's own `version` category also subscribes to MQTT topics, tries a password, attaches to debuggers,
 * reads configurations and opens sessions with industrial controllers.
 */
const IDENTIFYING_SCRIPTS = [
  'amqp-info',
  'cccam-version',
  'docker-version',
  'drda-info',
  'fingerprint-strings',
  'http-server-header',
  'https-redirect',
  'oracle-tns-version',
  'pptp-version',
  'rpc-grind',
  'skypev2-version',
  'vmware-version',
  'weblogic-t3-info',
];

/**
 * `-sV` runs the whole category whatever `--script` says. With `--datadir .` nmap takes this index of
 * scripts in place of its own, and still finds every other file where it was installed.
 */
export const SCRIPT_INDEX = {
  'scripts/script.db': IDENTIFYING_SCRIPTS.map(
    (name) => `Entry { filename = "${name}.nse", categories = { "version" } }\n`,
  ).join(''),
};
